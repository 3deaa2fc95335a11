"""The server at four times its capacity, and what becomes of short posts and /healthz meanwhile."""

import multiprocessing
from collections.abc import Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import replace
from itertools import batched
from typing import NamedTuple

import msgspec

from assay.limits import WORKER_BYTES
from assay_export.card import table
from benchmarks.speed import wrk
from benchmarks.speed.open_loop import Outcome, Schedule, offer
from benchmarks.speed.processes import Server, largest_mb, post
from benchmarks.speed.results import Run, Section, Target, figure, percentiles_ms
from benchmarks.speed.servers import Setup, started
from benchmarks.speed.workloads import Workload

_TIMES = 4
_SECONDS = 3
_POSTS = 2_000
_BATCH = 100
_LONG_WORDS = 10_000
_LONG_ARTICLES = 20
_PROBES_A_SECOND = 100
# What counts as quick, for a refusal, a health check and a post beside a flood.
_QUICK_MS = 100
_METHOD = f"""\
Capacity is what wrk gets in a second. Another process then offers {_TIMES} times that for
{_SECONDS} seconds, on a schedule, with a new connection whenever none is free. It shares the
cores with the server, so "Offered" is what it managed to send. Beside it go {_PROBES_A_SECOND}
short posts a second, and as many health checks, each on a new connection. "After" is the share of
verdicts at half the capacity, straight after the flood's last answer. Times are p50 / p99 in ms."""


class Flood(NamedTuple):
    name: str
    path: str
    bodies: Sequence[bytes]
    connections: int


class Row(NamedTuple):
    name: str
    capacity: float
    flood: Outcome
    posts: Outcome
    health: Outcome
    after: Outcome
    largest_mb: float

    @property
    def offered(self) -> float:
        return self.flood.sent / _SECONDS / self.capacity


def measure(run: Run, workload: Workload) -> Section:
    posts = [line.strip() for line in workload.lines(run.sized(_POSTS, _BATCH))]
    batches = [
        b'{"items": [%s]}' % b",".join(some) for some in batched(posts, _BATCH, strict=False)
    ]
    floods = [
        Flood(f"Articles of {_LONG_WORDS:,} words", "", _long_articles(workload), 8),
        Flood(f"Batches of {_BATCH} posts", "/batch", batches, 8),
        Flood("Posts with `explain`", "?explain=true", posts, 32),
        Flood("Posts", "", posts, 64),
    ]
    spawning = multiprocessing.get_context("spawn")
    with (
        started(run, workload, Setup("assay")) as server,
        ProcessPoolExecutor(1, spawning) as flooder,
    ):
        flooder.submit(offer).result()
        calm = offer(*_probes(server, posts, 1))
        rows = [_row(run, server, flooder, flood, posts) for flood in floods]
    text = (
        f"{_METHOD}\n\n{_table(rows)}\n\nWith no flood, the posts take {_times(calm[0], 200)}, "
        f"and /healthz {_times(calm[1], 200)}."
    )
    return Section(text, [target for row in rows for target in _targets(row, row is not rows[-1])])


def _long_articles(workload: Workload) -> list[bytes]:
    rows = replace(workload, kind="article").rows
    words = (word for row in rows for word in row.item.wording.split())
    texts = zip(range(_LONG_ARTICLES), batched(words, _LONG_WORDS, strict=False), strict=False)
    return [msgspec.json.encode({"kind": "article", "text": " ".join(text)}) for _, text in texts]


def _probes(server: Server, posts: Sequence[bytes], seconds: float) -> list[Schedule]:
    health = server.url.replace("/v1/score", "/healthz")
    return [
        Schedule(server.url, posts, _PROBES_A_SECOND, seconds, reuse=False),
        Schedule(health, [b""], _PROBES_A_SECOND, seconds, reuse=False),
    ]


def _row(run: Run, server: Server, flooder: Executor, flood: Flood, posts: Sequence[bytes]) -> Row:
    url, file = server.url + flood.path, run.scratch / "flood.jsonl"
    file.write_bytes(b"\n".join(flood.bodies))
    post(url, flood.bodies[0])
    if not (capacity := wrk.load(url, file, flood.connections, 1).rate):
        raise RuntimeError(f"{url} gave no verdict in a second")
    flooding = flooder.submit(offer, Schedule(url, flood.bodies, _TIMES * capacity, _SECONDS))
    probed, health = offer(*_probes(server, posts, _SECONDS))
    [outcome] = flooding.result()
    [after] = offer(Schedule(url, flood.bodies, capacity / 2, 0.5))
    return Row(flood.name, capacity, outcome, probed, health, after, largest_mb(server.pid))


def _table(rows: Sequence[Row]) -> str:
    header = ["Flood", "Capacity/s", "Offered", "Scored/s", "Refused", "A verdict", "A 429"]
    header += ["Short posts", "/healthz", "After", "Worker's peak so far, MB"]
    cells = [
        [
            row.name,
            figure(row.capacity),
            f"{row.offered:.1f}x",
            figure(len(row.flood.answers.get(200, ())) / row.flood.seconds),
            f"{_share(row.flood, 429):.0%}",
            _times(row.flood, 200),
            _times(row.flood, 429),
            _probed(row.posts),
            _probed(row.health),
            f"{_share(row.after, 200):.0%}",
            figure(row.largest_mb),
        ]
        for row in rows
    ]
    return table(header, cells)


def _targets(row: Row, spares_posts: bool) -> list[Target]:
    """A flood of posts is in the probes' own lane."""
    most_mb, refused = WORKER_BYTES / 1e6, _p99(row.flood, 429)
    unanswered = row.flood.sent - sum(len(row.flood.answers.get(code, ())) for code in (200, 429))
    copes = Target(
        f"Overload: {row.name[0].lower()}{row.name[1:]}",
        f"at {_TIMES}x, p99 of 429s and /healthz under {_QUICK_MS} ms, under {most_mb:.0f} MB, "
        "no other error, recovers",
        f"at {row.offered:.1f}x, {figure(refused)} and {figure(_p99(row.health, 200))} ms, "
        f"{row.largest_mb:.0f} MB, {unanswered} others, {_share(row.after, 200):.0%} after",
        round(row.offered, 1) >= _TIMES
        and refused < _QUICK_MS
        and _is_quick(row.health)
        and row.largest_mb < most_mb
        and not unanswered
        and _share(row.after, 200) == 1,
    )
    spares = Target(
        "Short posts beside that flood",
        f"all scored, p99 under {_QUICK_MS} ms",
        f"{_share(row.posts, 200):.0%}, {figure(_p99(row.posts, 200))} ms",
        _is_quick(row.posts),
    )
    return [copes, spares] if spares_posts else [copes]


def _is_quick(outcome: Outcome) -> bool:
    return _share(outcome, 200) == 1 and _p99(outcome, 200) < _QUICK_MS


def _share(outcome: Outcome, status: int) -> float:
    return len(outcome.answers.get(status, ())) / outcome.sent


def _p99(outcome: Outcome, status: int) -> float:
    found = outcome.answers.get(status)
    return percentiles_ms(found)[1] if found else float("inf")


def _times(outcome: Outcome, status: int) -> str:
    found = outcome.answers.get(status)
    return " / ".join(map(figure, percentiles_ms(found))) if found else "none"


def _probed(outcome: Outcome) -> str:
    missed = 1 - _share(outcome, 200)
    return _times(outcome, 200) + (f"; {missed:.0%} not served" if missed else "")
