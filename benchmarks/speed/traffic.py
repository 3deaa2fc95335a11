"""Sends posts to a job's input topic, and watches its output, at little cost to the job's cores."""

import itertools
import time
from collections.abc import Callable, Iterable, Sequence

import msgspec
from confluent_kafka import Consumer, Producer, TopicPartition

from benchmarks.stream.topics import Topics

_PATIENCE_SECONDS = 180
_TICK_SECONDS = 0.01


class Answer(msgspec.Struct, gc=False):
    id: str | int
    label: str
    score: float | None


class Traffic:
    """`check` raises if the job has ended. `answers` are the committed ones that were read."""

    def __init__(self, topics: Topics, check: Callable[[], None]) -> None:
        self.answers: dict[str, Answer] = {}
        self._topics, self._check, self._sent = topics, check, 0
        self._seen: dict[str, float] = {}
        self._decode = msgspec.json.Decoder(Answer).decode
        shared = {"bootstrap.servers": topics.servers, "socket.nagle.disable": True}
        self._producer = Producer(
            shared | {"compression.type": "lz4", "queue.buffering.max.messages": 0, "linger.ms": 5}
        )
        # It joins no group: it reads the job's offsets, and the partitions that it is given.
        self._reader = Consumer(
            shared
            | {"group.id": topics.group, "enable.auto.commit": False, "fetch.wait.max.ms": 50}
            | {"isolation.level": "read_committed", "fetch.queue.backoff.ms": 10}
        )
        numbers = range(len(topics.partitions))
        self._inputs = [TopicPartition(topics.input, number) for number in numbers]
        self._outputs = [TopicPartition(topics.output, number, 0) for number in numbers]
        self._turns = itertools.cycle(numbers)

    def close(self) -> None:
        self._producer.flush(0)
        self._reader.close()

    def send(self, lines: Iterable[bytes]) -> None:
        self._offer(lines)
        if self._producer.flush(_PATIENCE_SECONDS):
            raise TimeoutError("the broker does not take the posts")

    def wait_for_commits(self, count: int | None = None) -> None:
        """Until the job has committed that many offsets, or all. It reads none of the output."""

        def is_done() -> bool:
            time.sleep(2 * _TICK_SECONDS)
            offsets = self._reader.committed(self._inputs, _PATIENCE_SECONDS)
            return sum(max(0, found.offset) for found in offsets) >= (count or self._sent)

        self._until(is_done)

    def read_all(self) -> None:
        if not self._reader.assignment():
            self._reader.assign(self._outputs)
        self._until(lambda: self._read() >= self._sent)

    def latencies(self, lines: Sequence[bytes], rate: float) -> list[float]:
        """Seconds from when each was due to be sent, so a sender that falls behind counts too."""
        self.read_all()
        ids = [str(msgspec.json.decode(line)["id"]) for line in lines]
        started, sent = time.perf_counter(), 0
        while sent < len(lines):
            due = min(int((time.perf_counter() - started) * rate), len(lines))
            self._offer(lines[sent:due])
            sent = due
            self._read()
        self.read_all()
        return [self._seen[name] - started - place / rate for place, name in enumerate(ids)]

    def _offer(self, lines: Iterable[bytes]) -> None:
        for line, partition in zip(lines, self._turns, strict=False):
            self._producer.produce(self._topics.input, line, partition=partition)
            self._sent += 1

    def _read(self) -> int:
        messages, now = self._reader.consume(10_000, _TICK_SECONDS / 2), time.perf_counter()
        for message in messages:
            answer = self._decode(message.value() or b"")
            if (name := str(answer.id)) in self.answers:
                raise RuntimeError(f"the post {name} got two verdicts")
            self.answers[name], self._seen[name] = answer, now
        return len(self.answers)

    def _until(self, is_done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not is_done():
            self._check()
            if time.monotonic() > deadline:
                raise TimeoutError("the job makes no progress")
