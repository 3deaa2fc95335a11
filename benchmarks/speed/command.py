"""`assay score` and its peers, each from a file of JSON Lines to another."""

import statistics
import sys
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct

from benchmarks.speed.contenders import ROUND_ITEMS, WHOLE, Contender, contenders, targets
from benchmarks.speed.processes import ASSAY, ONE_THREAD, Finished, finished
from benchmarks.speed.results import Measured, Run, Section, compared, in_turns
from benchmarks.speed.workloads import Workload


class _Scored(Struct):
    score: float | None


def measure(run: Run, workload: Workload) -> Section:
    entered = contenders(workload, run.scratch)
    rounds = in_turns(
        run.rounds, {name: partial(_turn, run, workload, one) for name, one in entered.items()}
    )
    found = {}
    for name, contender in entered.items():
        lines = scored(run, contender, workload.real_file(run.scratch)).lines
        scores = [msgspec.json.decode(line, type=_Scored).score for line in lines]
        start = statistics.median(one.seconds for one, _ in rounds[name])
        found[name] = Measured(
            name,
            [len(many.lines) / (many.seconds - start) for _, many in rounds[name]],
            workload.accuracy(scores),
            memory_mb=statistics.median(many.memory_mb for _, many in rounds[name]),
            start_seconds=start,
        )
    text = compared(list(found.values()))
    return Section(text, list(targets("`assay score`", found)), found[WHOLE].rate)


def scored(run: Run, contender: Contender, path: Path) -> Finished:
    """Fails unless each line of the file got a line of output."""
    if contender.peer is None:
        ended = finished(
            [*ASSAY, "score", path, "--model", contender.model, "--device=cpu"], run.scratch
        )
    else:
        program = sys.executable, "-m", "benchmarks.speed.peers.command", contender.peer
        ended = finished([*program, contender.model, run.cores, path], run.scratch, ONE_THREAD)
    with path.open("rb") as file:
        if (count := sum(1 for _ in file)) != len(ended.lines):
            raise RuntimeError(
                f"{contender} gave {len(ended.lines):,} verdicts for {count:,} items"
            )
    return ended


def _turn(run: Run, workload: Workload, contender: Contender, _: int) -> tuple[Finished, Finished]:
    """On one item, which gives the time to start, then on many. A new process remembers none."""
    # Twice as many for the quick ones, or the noise of starting would show.
    count = contender.items * (2 if contender.items == ROUND_ITEMS else 1)
    many = workload.file(run.scratch, run.sized(count, 64))
    return scored(run, contender, workload.real_file(run.scratch, 1)), scored(run, contender, many)
