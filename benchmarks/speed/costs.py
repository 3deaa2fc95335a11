"""What repeats, `explain` and evidence do to the speed of one call of `Scorer.score`."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from assay import Item, Scorer, Verdict
from assay.evidence import Evidence
from assay.sources.index import Sources
from benchmarks.facts.data import COLLECTIONS, Data
from benchmarks.sources.rows import load_lists
from benchmarks.speed.results import Measured, Run, Section, compared, in_turns, rate_of
from benchmarks.speed.workloads import Workload


def measure(run: Run, workload: Workload) -> Section:
    plain = Scorer.load(workload.bundle, "cpu")
    plain.warm_up()
    informed = plain.with_evidence(evidence(workload.cache))
    explain = partial(plain.score, explain=True)
    posts, articles = _unseen(run, workload), _unseen(run, replace(workload, kind="article"))
    lap = workload.items(len(workload.rows))

    def repeated(count: int) -> list[Item]:
        return list(islice(cycle(lap), run.sized(count, 4)))

    turns = {
        "Distinct posts": _turn(plain.score, posts, 16_000),
        f"The same {len(lap):,} posts again and again": _turn(plain.score, repeated, 16_000),
        "Posts, with evidence": _turn(informed.score, posts, 2_000),
        "Posts, explained": _turn(explain, posts, 500),
        "Articles": _turn(plain.score, articles, 500),
        "Articles, with evidence": _turn(informed.score, articles, 30),
        "Articles, explained": _turn(explain, articles, 30),
    }
    found = [Measured(name, rates) for name, rates in in_turns(run.rounds, turns).items()]
    return Section(compared(found, "Items/s"))


def evidence(cache: Path) -> Evidence:
    """Every fact-check and source rating of the data folder."""
    facts = Data(Path(os.environ["ASSAY_DATA"]), cache / "facts").loaded(*COLLECTIONS)
    return Evidence("benchmark", facts=facts, sources=Sources(load_lists()))


def _unseen(run: Run, workload: Workload) -> Callable[[int], list[Item]]:
    """Hands out each item once."""
    used = 0

    def take(count: int) -> list[Item]:
        nonlocal used
        items = workload.items(run.sized(count, 4), used)
        used += len(items)
        return items

    return take


def _turn(
    score: Callable[[list[Item]], list[Verdict]], take: Callable[[int], list[Item]], count: int
) -> Callable[[int], float]:
    return lambda _: rate_of(score, take(count))
