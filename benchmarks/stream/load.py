"""The job's top rate and memory under a backlog, and its latency under a steady load."""

import itertools
import multiprocessing
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.stream.jobs import Job, wait_for
from benchmarks.stream.topics import Topics

_WARM_UP = 4_000
_SECONDS_BETWEEN_SENDS = 0.01


class Sample(NamedTuple):
    at: float
    done: int
    megabytes: float


def drain(topics: Topics, count: int, workers: int) -> list[Sample]:
    """Follow a new group through the `count` messages that `topics` already holds."""
    group = f"{topics.group}-{workers}"
    samples: list[Sample] = []
    with (
        Job([*topics.options, "--group", group, "--workers", str(workers)]) as job,
        topics.admin() as admin,
    ):
        wait_for(lambda: len(job.workers()) == workers)
        parent = psutil.Process(job.process.pid)
        while not samples or samples[-1].done < count:
            time.sleep(0.25)
            done = sum(found.offset for found in admin.list_group_offsets(group)[group].values())
            memory = sum(process.memory_info().rss for process in [parent, *parent.children()])
            samples.append(Sample(time.monotonic(), done, memory / 1e6))
    return samples


def rate_of(samples: Sequence[Sample]) -> float:
    """From a tenth of the backlog to nine tenths: every worker has joined, and none has run dry."""
    first, last = (first_past(samples, samples[-1].done * share) for share in (0.1, 0.9))
    return (last.done - first.done) / (last.at - first.at)


def first_past(samples: Sequence[Sample], done: float) -> Sample:
    return next(sample for sample in samples if sample.done >= done)


def latencies(
    servers: str, messages: Iterator[bytes], rate: float, seconds: int, workers: int
) -> list[float]:
    """Seconds from when each message was due to be sent, until a reader saw its verdict.

    A sender that falls behind therefore counts against the job.
    """
    topics = Topics(servers, partitions=4)
    warm_up = list(itertools.islice(messages, _WARM_UP))
    timed = list(itertools.islice(messages, int(rate * seconds)))
    seen = np.full(len(timed), np.nan)
    with (
        Job([*topics.options, "--workers", str(workers)]),
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
        closing(topics.reader(topics.output)) as reader,
    ):
        wait_for(lambda: topics.members() == workers)
        topics.send(warm_up)
        wait_for(lambda: topics.committed() == _WARM_UP)
        sender = pool.submit(_send_steadily, topics, timed, rate)
        left = _WARM_UP + len(timed)
        while left:
            polled, now = reader.poll(100), time.time()
            numbers = np.array([int(r.key[2:]) for part in polled.values() for r in part], int)
            seen[numbers[numbers >= _WARM_UP] - _WARM_UP] = now
            left -= len(numbers)
        due = sender.result() + np.arange(len(timed)) / rate
    return list(seen - due)


def _send_steadily(topics: Topics, messages: Sequence[bytes], rate: float) -> float:
    with closing(topics.producer(linger_ms=1000)) as producer:
        producer.partitions_for(topics.input)
        started, sent = time.time(), 0
        while sent < len(messages):
            due = min(int((time.time() - started) * rate), len(messages))
            for number in range(sent, due):
                producer.send(topics.input, messages[number], partition=number % 4)
            producer.flush()
            sent = due
            time.sleep(_SECONDS_BETWEEN_SENDS)
    return started
