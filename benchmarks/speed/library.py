"""Assay and its peers as libraries, on items that are already in memory."""

import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from os import environ
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from assay import Scorer
from benchmarks.speed.contenders import ROUND_ITEMS, WHOLE, Contender, contenders, targets
from benchmarks.speed.processes import ONE_THREAD, memory_mb
from benchmarks.speed.results import Measured, Run, Section, compared, in_turns, percentiles_ms
from benchmarks.speed.workloads import Workload

_ONE_PROCESS = "Assay, in one process"
_SINGLE_CALLS = 200
_SAMPLED_LAPS = 4


class _Team:
    """A contender's processes, which divide the items among them."""

    def __init__(self, stack: ExitStack, contender: Contender, size: int, threads: int) -> None:
        words = [contender.peer or "assay", str(contender.model), str(threads)]
        command = [sys.executable, "-m", "benchmarks.speed.caller", *words]
        env, pipe = environ | (ONE_THREAD if contender.peer else {}), subprocess.PIPE
        self.members = [
            stack.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env))
            for _ in range(size)
        ]

    def read(self, path: Path, *, divided: bool = True) -> None:
        size = len(self.members)
        self._ask(
            [["read", str(path), at, size] for at in range(size)]
            if divided
            else [["read", str(path), 0, 1]]
        )

    def do(self, task: str, *, divided: bool = True) -> list[Any]:
        return self._ask([[task]] * (len(self.members) if divided else 1))

    def _ask(self, requests: list[list[Any]]) -> list[Any]:
        answers = []
        for member, request in zip(self.members, requests, strict=False):
            assert member.stdin
            assert member.stdout
            member.stdin.write(msgspec.json.encode(request) + b"\n")
            member.stdin.flush()
            answers.append(member.stdout)
        return [msgspec.json.decode(answer.readline()) for answer in answers]


def measure(run: Run, workload: Workload) -> Section:
    entered = contenders(workload, run.scratch)
    alone = entered[WHOLE]._replace(items=ROUND_ITEMS // 2)
    entered = {WHOLE: entered[WHOLE], _ONE_PROCESS: alone, **entered}
    found, turns = {}, {}
    with ExitStack() as stack:
        for name, contender in entered.items():
            size, threads = (1, run.cores) if name == _ONE_PROCESS else (run.cores, 1)
            first = workload.real_file(run.scratch, size)
            started = time.perf_counter()
            team = _Team(stack, contender, size, threads)
            team.read(first)
            team.do("time")
            seconds = time.perf_counter() - started
            found[name] = replace(_on_real_rows(run, workload, name, team), start_seconds=seconds)
            turns[name] = partial(_rate, run, workload, team, run.sized(contender.items, 64))
        rates = in_turns(run.rounds, turns)
    found = {name: replace(one, rates=rates[name]) for name, one in found.items()}
    text = f"{compared(list(found.values()))}\n\n{_shares(run, workload)}"
    return Section(text, list(targets("Library", found)))


def _shares(run: Run, workload: Workload) -> str:
    """Shows that the timed items make as much work as the real rows."""
    scorer, real = Scorer.load(workload.bundle, "cpu"), [row.item for row in workload.rows]
    timed = workload.items(run.sized(_SAMPLED_LAPS) * len(real))
    of_real, of_timed = (
        sum(verdict.experts["encoder"] is not None for verdict in scorer.score(items)) / len(items)
        for items in (real, timed)
    )
    return (
        f"`{scorer.model}` runs its encoder on {of_real:.1%} of the real rows, and on "
        f"{of_timed:.1%} of the first {len(timed):,} timed items."
    )


def _on_real_rows(run: Run, workload: Workload, name: str, team: _Team) -> Measured:
    """All but throughput. Memory is taken here, before the items of a round add to it."""
    team.read(workload.real_file(run.scratch))
    scores: list[float | None] = [None] * len(workload.rows)
    for at, share in enumerate(team.do("score")):
        scores[at :: len(team.members)] = share
    memory = memory_mb(*(member.pid for member in team.members))
    unseen = workload.file(
        run.scratch, run.sized(_SINGLE_CALLS), run.rounds * run.sized(ROUND_ITEMS)
    )
    team.read(unseen, divided=False)
    p50, p99 = percentiles_ms(team.do("singly", divided=False)[0])
    return Measured(name, (), workload.accuracy(scores), p50, p99, memory)


def _rate(run: Run, workload: Workload, team: _Team, count: int, number: int) -> float:
    team.read(workload.file(run.scratch, count, number * run.sized(ROUND_ITEMS)))
    started = time.perf_counter()
    scored: int = sum(team.do("time"))
    return scored / (time.perf_counter() - started)
