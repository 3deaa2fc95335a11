"""Breaks a job of two workers in every way that it must survive, then counts what it wrote."""

import itertools
import random
import signal
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple, Self

import psutil
from kafka import KafkaAdminClient
from kafka.errors import KafkaError

from benchmarks.stream.jobs import Job, wait_for
from benchmarks.stream.topics import Topics
from local_broker import LocalBroker

_GARBAGE_SHARE = 0.01


class Findings(NamedTuple):
    good: int
    bad: int
    missing: int
    repeated: int
    strange: int
    # Written, but hidden from a `read_committed` reader: faults that struck inside a transaction.
    aborted: int
    retries: int


class Drill:
    def __init__(self, broker: LocalBroker, options: Sequence[str], seed: int) -> None:
        self._broker, self._random = broker, random.Random(seed)
        self._topics = Topics(broker.address, partitions=4)
        self._options = [*self._topics.options, "--workers", "2", *options]
        self._good: list[bytes] = []
        self._bad: list[bytes] = []

    def run(
        self, messages: Iterable[bytes], count: int, faults: Sequence[Callable[[Self], None]]
    ) -> Findings:
        """`messages` are tweets whose ids count from 0. Each fault strikes a fresh backlog."""
        numbered = enumerate(messages)
        with Job(self._options) as self._job:
            for number, fault in enumerate(faults):
                share = count * (number + 1) // len(faults) - count * number // len(faults)
                wait_for(lambda: len(self._job.workers()) == 2 and self._topics.members() == 2)
                self._topics.send(itertools.starmap(self._spoil, itertools.islice(numbered, share)))
                fault(self)
            wait_for(lambda: self._job.workers() and self._topics.committed() == count)
        return self._count()

    def kill(self) -> None:
        time.sleep(self._random.uniform(0, 0.3))
        self._bury(self._any_worker()[1])

    def kill_in_transaction(self) -> None:
        self._bury(self._freeze_in_transaction())

    def kill_job(self) -> None:
        """The new job has new transactional ids, so the open transaction must time out."""
        self._freeze_in_transaction()
        self._job.kill()
        self._job.start()

    def pause(self) -> None:
        worker = self._any_worker()[1]
        worker.suspend()
        self._wake_once_replaced(worker)

    def pause_in_transaction(self) -> None:
        self._wake_once_replaced(self._freeze_in_transaction())

    def restart_broker(self) -> None:
        self._broker.stop()
        self._broker.start()

    def kill_broker(self) -> None:
        self._broker.stop(signal.SIGKILL)
        self._broker.start()

    def _any_worker(self) -> tuple[str, psutil.Process]:
        return self._random.choice(sorted(self._job.workers().items()))

    def _freeze_in_transaction(self) -> psutil.Process:
        """Stop a worker that has a transaction open or, if none opens soon, any worker."""
        with self._topics.admin() as admin:
            deadline = time.monotonic() + 2
            while True:
                name, worker = self._any_worker()
                worker.suspend()
                if time.monotonic() > deadline or self._has_written(admin, name):
                    return worker
                worker.resume()
                time.sleep(0.004)

    def _has_written(self, admin: KafkaAdminClient, name: str) -> bool:
        """Whether its transaction is open, and has records in it."""
        with suppress(KafkaError):
            state = admin.describe_transactions([name])[name]
            return bool(state.state == "Ongoing" and len(state.topic_partitions) > 0)
        return False

    def _bury(self, worker: psutil.Process) -> None:
        worker.kill()
        wait_for(lambda: worker not in self._job.workers().values())

    def _wake_once_replaced(self, worker: psutil.Process) -> None:
        """It wakes with a batch in hand, after the group has given its partitions away."""
        try:
            wait_for(lambda: self._topics.members() == 1)
            wait_for(lambda: self._topics.committed() == len(self._good) + len(self._bad))
        finally:
            worker.resume()

    def _spoil(self, number: int, message: bytes) -> bytes:
        if self._random.random() >= _GARBAGE_SHARE:
            self._good.append(b"x:%d" % number)
            return message
        kinds = self._random.randbytes(40), message[:-10] + b"%d" % number, b'{"text": %d}' % number
        self._bad.append(self._random.choice(kinds))
        return self._bad[-1]

    def _count(self) -> Findings:
        topics = self._topics
        found = Counter(record.key for record in topics.read(topics.output))
        found.update(record.value for record in topics.read(topics.dead))
        expected = Counter(self._good + self._bad)
        written = sum(
            len(topics.read(topic, isolation="read_uncommitted"))
            for topic in (topics.output, topics.dead)
        )
        return Findings(
            good=len(self._good),
            bad=len(self._bad),
            missing=(expected - found).total(),
            repeated=sum(found[key] - 1 for key in expected if key in found),
            strange=len(found.keys() - expected.keys()),
            aborted=written - found.total(),
            retries=sum(line.get("event") == "retry" for line in self._job.log),
        )
