"""The job's memory under a backlog."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import psutil

from benchmarks.stream.jobs import Job, wait_for
from benchmarks.stream.topics import Topics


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


def first_past(samples: Sequence[Sample], done: float) -> Sample:
    return next(sample for sample in samples if sample.done >= done)
