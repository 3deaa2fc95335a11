"""Starts `assay serve` and the servers that it is compared with, and loads each in its turn."""

import statistics
import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from assay import Item, Scorer
from benchmarks.speed import peers, wrk
from benchmarks.speed.contenders import WHOLE
from benchmarks.speed.peers.fitting import tfidf_for
from benchmarks.speed.processes import (
    ASSAY,
    ONE_THREAD,
    READY,
    Server,
    largest_mb,
    memory_mb,
    post,
    serving,
    set_paused,
)
from benchmarks.speed.results import Measured, Run, Target, in_turns, within_memory
from benchmarks.speed.workloads import Workload

_CHECKED_ROWS = 30
# scikit-learn's scores are single precision.
_TOLERANCE = 1e-4


class Setup(NamedTuple):
    """`server` is assay, mosec, litserve or empty. The rest is a peer's batching."""

    server: str
    batch: int = 1
    wait_ms: int = 0


class Traffic(NamedTuple):
    """A round is `seconds` long, and has `items` of its own."""

    connections: int
    seconds: int
    items: int


class Timed(NamedTuple):
    """`note` has what the table leaves out. `worker` is on the memory of Assay's."""

    found: dict[str, Measured]
    note: str
    worker: Target


def timed(run: Run, workload: Workload, setups: Mapping[str, Setup], traffic: Traffic) -> Timed:
    count = run.sized(traffic.items, 64)
    files = [workload.file(run.scratch, count, number * count) for number in range(run.rounds)]
    traffic = traffic._replace(seconds=run.sized(traffic.seconds))
    with ExitStack() as stack:
        servers = {}
        for name, setup in setups.items():
            servers[name] = stack.enter_context(started(run, workload, setup))
            _check(workload, setup, servers[name])
            set_paused(servers[name].pid, True)
        turns = {name: partial(_turn, one, files, traffic) for name, one in servers.items()}
        loads = in_turns(run.rounds, turns)
        found = {name: _summed_up(name, servers[name], loads[name]) for name in setups}
        peak = largest_mb(servers[WHOLE].pid)
    note = "".join(
        _remarks(name, loads[name], count) for name in setups if setups[name].server != "empty"
    )
    worker = within_memory(f"The largest HTTP worker's peak, on {workload.kind}s", peak)
    return Timed(found, note, worker)


def started(run: Run, workload: Workload, setup: Setup) -> AbstractContextManager[Server]:
    if setup.server == "assay":
        command = [*ASSAY, "serve", "--model", workload.bundle, "--device=cpu"]
        return serving(command, "/v1/score", run.scratch)
    python = sys.executable, "-m"
    if setup.server == "empty":
        return serving([*python, f"{peers.__name__}.empty_handler", run.cores], "/", run.scratch)
    env = ONE_THREAD | {
        "PEER_MODEL": str(tfidf_for(workload)),
        "PEER_WORKERS": str(run.cores),
        "PEER_BATCH": str(setup.batch),
        "PEER_WAIT_MS": str(setup.wait_ms),
        "MOSEC_ADDRESS": "127.0.0.1",
        "MOSEC_LOG_LEVEL": "warning",
    }
    path = "/inference" if setup.server == "mosec" else "/predict"
    return serving([*python, f"{peers.__name__}.behind_{setup.server}"], path, run.scratch, env)


def _check(workload: Workload, setup: Setup, server: Server) -> None:
    """That it answers with the scores of its model. This also warms it up."""
    if setup.server == "empty":
        return
    for item, score in _expected(workload, of_assay=setup.server == "assay"):
        given = msgspec.json.decode(post(server.url, msgspec.json.encode(item)))["score"]
        if abs((given or 0) - (score or 0)) > _TOLERANCE:
            raise RuntimeError(f"{setup.server} scored {item.id} {given}, and its model {score}")


@cache
def _expected(workload: Workload, *, of_assay: bool) -> list[tuple[Item, float | None]]:
    items = [row.item for row in workload.rows[:_CHECKED_ROWS]]
    scores: Sequence[float | None]
    if of_assay:
        scores = [verdict.score for verdict in Scorer.load(workload.bundle, "cpu").score(items)]
    else:
        scores = peers.load("tfidf", tfidf_for(workload))([item.wording for item in items])
    return list(zip(items, scores, strict=True))


def _turn(server: Server, files: Sequence[Path], traffic: Traffic, number: int) -> wrk.Load:
    set_paused(server.pid, False)
    load = wrk.load(server.url, files[number], traffic.connections, traffic.seconds)
    if not load.is_sound:
        raise RuntimeError(f"{server.url} gave answers that were no verdicts: {load}")
    # Behind the requests that wrk left in flight, which would otherwise spill into its next turn.
    post(server.url, READY)
    set_paused(server.pid, True)
    return load


def _summed_up(name: str, server: Server, loads: Sequence[wrk.Load]) -> Measured:
    """Refusals are quick, so a round that had any says nothing of a verdict's latency."""
    whole = all(not load.refused for load in loads)
    return Measured(
        name,
        [load.rate for load in loads],
        p50_ms=statistics.median(load.p50_ms for load in loads) if whole else None,
        p99_ms=statistics.median(load.p99_ms for load in loads) if whole else None,
        memory_mb=memory_mb(server.pid),
        start_seconds=server.start_seconds,
    )


def _remarks(name: str, loads: Sequence[wrk.Load], items: int) -> str:
    text = ""
    if refused := sum(load.refused for load in loads):
        text += (
            f"\n\n{name} refused {refused:,} of {sum(load.sent for load in loads):,} requests with "
            "429. Only verdicts are counted, and its latency is left out."
        )
    if any(load.sent > items for load in loads):
        text += f"\n\n{name} outran the {items:,} items of a round, and was sent some twice."
    return text
