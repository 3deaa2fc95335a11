"""HTTP with one post a request, on 64 connections and on one."""

import math

from benchmarks.speed.contenders import ROUND_ITEMS, WHOLE
from benchmarks.speed.results import (
    Measured,
    Run,
    Section,
    Target,
    compared,
    faster,
    figure,
    provided,
)
from benchmarks.speed.servers import Setup, Traffic, timed
from benchmarks.speed.workloads import Workload

_LIMIT = "An empty handler"
_BATCHED = {
    WHOLE: Setup("assay"),
    "mosec, batches of 32": Setup("mosec", 32, 10),
    "mosec, batches of 16": Setup("mosec", 16, 5),
    "LitServe": Setup("litserve", 32, 50),
    _LIMIT: Setup("empty"),
}
_UNBATCHED = {name.partition(",")[0]: Setup(setup.server) for name, setup in _BATCHED.items()}


def measure(run: Run, workload: Workload) -> Section:
    many, note, worker = timed(run, workload, _BATCHED, Traffic(64, 3, ROUND_ITEMS))
    one, other_note, _ = timed(run, workload, _UNBATCHED, Traffic(1, 1, 8_000))
    ours, best = many[WHOLE], max(_peers(many), key=lambda peer: peer.rate)
    own, theirs = ours.p99_ms or math.inf, best.p99_ms or math.inf
    throughput = provided(
        faster(f"HTTP, 64 connections, against {best.name}", ours, best, 3),
        "a lower p99",
        f"{figure(own)} against {figure(theirs)} ms",
        own < theirs,
    )
    p50 = {name: found.p50_ms or math.inf for name, found in one.items()}
    quickest = min((peer.name for peer in _peers(one)), key=p50.__getitem__)
    share = p50[WHOLE] / p50[quickest]
    subject = f"HTTP, one connection, against {quickest}"
    latency = Target(subject, "0.5 of its p50", f"{share:.3f}", share <= 0.5)
    text = (
        f"On 64 connections:\n\n{compared(list(many.values()))}{note}\n\n"
        f"On one, with the peers' batching off:\n\n{compared(list(one.values()))}{other_note}"
    )
    return Section(text, [throughput, latency, worker], ours.rate)


def _peers(found: dict[str, Measured]) -> list[Measured]:
    return [one for name, one in found.items() if name not in (WHOLE, _LIMIT)]
