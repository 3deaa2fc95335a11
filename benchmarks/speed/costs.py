"""What repeats, `explain` and evidence do to the speed of one call of `Scorer.score`."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from assay import Item, Scorer
from assay.evidence import Evidence
from assay.sources.index import Sources
from benchmarks.facts.data import COLLECTIONS, Data
from benchmarks.sources.rows import load_lists
from benchmarks.speed.results import Measured, Run, Section, compared, in_turns
from benchmarks.speed.workloads import Workload

_POSTS, _ARTICLES = 16_000, 200
_EXPLAINED_POSTS, _EXPLAINED_ARTICLES = 500, 20
_POSTS_WITH_EVIDENCE = 2_000


def measure(run: Run, workload: Workload) -> Section:
    plain = Scorer.load(workload.bundle, "cpu")
    plain.warm_up()
    informed = plain.with_evidence(evidence(workload.cache))
    articles = replace(workload, kind="article")
    count = run.sized(_POSTS, 64)
    posts = [workload.items(count, number * count) for number in range(run.rounds)]
    count = run.sized(_ARTICLES, 4)
    texts = [articles.items(count, number * count) for number in range(run.rounds)]
    lap = len(workload.rows)
    repeats = [[own[at % lap] for at in range(len(own))] for own in posts]

    def first(rounds: list[list[Item]], count: int) -> list[list[Item]]:
        return [items[: run.sized(count, 4)] for items in rounds]

    turns = {
        "Distinct posts": partial(_rate, plain, posts),
        f"The same {min(lap, len(posts[0])):,} posts again and again": partial(
            _rate, plain, repeats
        ),
        "Posts, with evidence": partial(_rate, informed, first(posts, _POSTS_WITH_EVIDENCE)),
        "Posts, explained": partial(_rate, plain, first(posts, _EXPLAINED_POSTS), explain=True),
        "Articles": partial(_rate, plain, texts),
        "Articles, with evidence": partial(_rate, informed, first(texts, _EXPLAINED_ARTICLES)),
        "Articles, explained": partial(
            _rate, plain, first(texts, _EXPLAINED_ARTICLES), explain=True
        ),
    }
    found = [Measured(name, rates) for name, rates in in_turns(run.rounds, turns).items()]
    return Section(compared(found, "Items/s"))


def evidence(cache: Path) -> Evidence:
    """Every fact-check and source rating of the data folder."""
    facts = Data(Path(os.environ["ASSAY_DATA"]), cache / "facts").loaded(*COLLECTIONS)
    return Evidence("benchmark", facts=facts, sources=Sources(load_lists()))


def _rate(
    scorer: Scorer, rounds: Sequence[Sequence[Item]], number: int, *, explain: bool = False
) -> float:
    started = time.perf_counter()
    return len(scorer.score(rounds[number], explain=explain)) / (time.perf_counter() - started)
