"""The Kafka job, against a confluent-kafka loop around scikit-learn, and both with no model."""

import signal
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from os import environ
from pathlib import Path
from typing import NamedTuple

import msgspec
import psutil

from benchmarks.speed import processes
from benchmarks.speed.peers.fitting import tfidf_for
from benchmarks.speed.results import (
    Measured,
    Run,
    Section,
    compared,
    faster,
    percentiles_ms,
    within_memory,
)
from benchmarks.speed.traffic import Traffic
from benchmarks.speed.workloads import Workload
from benchmarks.stream.jobs import wait_for
from benchmarks.stream.topics import Topics
from local_broker import LocalBroker, free_port

BACKLOG, STEADY = 100_000, 6_000
_STEADY_RATE = 2_000
_OURS, _PEER = "Assay: exactly-once, flagged posts stored", "scikit-learn: at-least-once"

# The commands of a contender's processes.
type _Commands = Callable[[Topics], list[list[str]]]


class _Timed(NamedTuple):
    measured: Measured
    flagged: int
    posts: int
    largest_mb: float


def measure(run: Run, workload: Workload) -> Section:
    database = run.scratch / "assay.db"
    with LocalBroker(run.scratch / "kafka", free_port()) as broker:
        wait_for(lambda: Topics(broker.address).committed() == 0)
        timed = partial(_timed, run, workload, broker.address)
        # These two go first, and so warm the broker up.
        limits = [
            timed(
                "No model: confluent-kafka, at-least-once", partial(_loops, run, []), is_limit=True
            ),
            timed("No model: Assay, exactly-once", partial(_bare_jobs, run), is_limit=True),
        ]
        peer = timed(_PEER, partial(_loops, run, [str(tfidf_for(workload))]))
        ours = timed(_OURS, partial(_job, run, workload, database))
        broker.stop(signal.SIGKILL)
    with closing(sqlite3.connect(database)) as store:
        stored, cases = store.execute("SELECT COUNT(*), MAX(case_id) FROM items").fetchone()
    if stored != ours.flagged:
        raise RuntimeError(f"{ours.flagged:,} posts were flagged, and {stored:,} stored")
    text = (
        f"{compared([one.measured for one in (ours, peer, *limits)])}\n\n"
        f"Assay stored {stored / ours.posts:.0%} of the posts: {stored:,}, in {cases:,} cases."
    )
    peak = ours.largest_mb
    targets = [
        faster("Kafka, against confluent-kafka and scikit-learn", ours.measured, peer.measured, 2),
        within_memory("The largest Kafka worker's peak", peak),
    ]
    return Section(text, targets, ours.measured.rate)


def _job(run: Run, workload: Workload, database: Path, topics: Topics) -> list[list[str]]:
    options = ["--model", workload.bundle, "--db", database, "--workers", run.cores]
    return [[*processes.ASSAY, "stream", *topics.options, "--device", "cpu", *map(str, options)]]


def _bare_jobs(run: Run, topics: Topics) -> list[list[str]]:
    job = [sys.executable, "-m", "benchmarks.speed.no_model", "stream", *topics.options]
    return [[*job, "--device", "cpu", "--no-store"]] * run.cores


def _loops(run: Run, pipeline: Sequence[str], topics: Topics) -> list[list[str]]:
    names = topics.servers, topics.group, topics.input, topics.output
    return [
        [sys.executable, "-m", "benchmarks.speed.peers.kafka_loop", *names, *pipeline]
    ] * run.cores


def _timed(
    run: Run,
    workload: Workload,
    servers: str,
    name: str,
    commands: _Commands,
    *,
    is_limit: bool = False,
) -> _Timed:
    count, topics = run.sized(BACKLOG), Topics(servers, partitions=2 * run.cores)
    lines = workload.lines(count + run.sized(STEADY))
    rows = [
        msgspec.json.encode(msgspec.structs.replace(row.item, id=f"row-{number}"))
        for number, row in enumerate(workload.rows)
    ]
    started = time.perf_counter()
    with (
        _running(commands(topics), run.scratch) as (pids, check),
        closing(Traffic(topics, check)) as traffic,
    ):
        traffic.send(rows[:1])
        traffic.wait_for_commits()
        start_seconds = time.perf_counter() - started
        wait_for(lambda: check() or topics.members() == run.cores)
        traffic.send(rows[1:])
        traffic.wait_for_commits()
        _set_paused(pids, True)
        traffic.send(lines[:count])
        _set_paused(pids, False)
        started = time.perf_counter()
        traffic.wait_for_commits()
        rate = count / (time.perf_counter() - started)
        memory = processes.memory_mb(*pids)
        steady = lines[count:][: len(lines[count:]) // 3 if is_limit else None]
        p50, p99 = percentiles_ms(traffic.latencies(steady, _STEADY_RATE))
        largest = max(map(processes.largest_mb, pids))
    scores = [traffic.answers[f"row-{number}"].score for number in range(len(rows))]
    accuracy = None if is_limit else workload.accuracy(scores)
    measured = Measured(name, [rate], accuracy, p50, p99, memory, start_seconds)
    flagged = sum(answer.label == "flagged" for answer in traffic.answers.values())
    return _Timed(measured, flagged, len(traffic.answers), largest)


def _set_paused(pids: Sequence[int], paused: bool) -> None:
    for pid in pids:
        processes.set_paused(pid, paused)


@contextmanager
def _running(
    commands: Sequence[Sequence[str]], scratch: Path
) -> Iterator[tuple[list[int], Callable[[], None]]]:
    """Their ids, and a check that raises once one has ended."""
    log, own = scratch / "job.log", {**environ, "ASSAY_HOME": str(scratch / "home")}
    with log.open("wb") as output:
        started = [subprocess.Popen(c, stdout=output, stderr=output, env=own) for c in commands]

    def check() -> None:
        if any(process.poll() is not None for process in started):
            raise RuntimeError(f"{' '.join(commands[0])} ended:\n{log.read_text()[-2000:]}")

    try:
        yield [process.pid for process in started], check
    finally:
        for process in started:
            for member in processes.family(process.pid):
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            process.wait()
