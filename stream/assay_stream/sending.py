"""Hands many records to kafka-python's producer, which has no call for that.

Its `send` spends nine tenths of its time on checks, lookups and futures that are the same for all
the records of a batch. So only a record that opens a batch goes through it, and the rest are
appended to that batch. Retries, splits, sequence numbers and transactions remain the producer's.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from time import time
from typing import Any, NamedTuple, cast

from kafka import KafkaProducer, TopicPartition
from kafka.errors import KafkaError, MessageSizeTooLargeError
from kafka.partitioner.default import murmur2


class Outgoing(NamedTuple):
    """A record with no value is a tombstone."""

    topic: str
    value: bytes | None
    key: bytes | None
    headers: list[tuple[str, bytes]]


class _Receipt:
    """As much of a record's future as the producer needs in order to split a batch."""

    __slots__ = ("_batch", "_place", "record")

    def __init__(self, record: Outgoing, batch: Any, place: int) -> None:
        self.record, self._batch, self._place = record, batch, place

    def rebind(self, batch: Any, place: int) -> None:
        abandoned, self._batch, self._place = self._batch, batch, place
        abandoned._latch.set()

    def error(self) -> Exception | None:
        while not (batch := self._batch).is_done:
            batch.wait()
        error: Exception | None = batch.exception
        if not error and (error_of := batch.value[2]):
            error = error_of(self._place)
        return error


def deliver(
    producer: KafkaProducer, records: Sequence[Outgoing]
) -> list[tuple[Outgoing, Exception]]:
    """Wait until the broker has answered for them all. Those that it lacks, with the cause.

    If the producer itself refuses a record as too large, nothing more is sent.
    """
    opening: list[tuple[Outgoing, Any]] = []
    appended: list[_Receipt] = []
    for (topic, partition), own in _by_partition(producer, records).items():
        rest = iter(own)
        record = next(rest, None)
        while record:
            try:
                opening.append((record, producer.send(*record, partition=partition)))
            except MessageSizeTooLargeError as error:
                return [(record, error)]
            record = _append(producer, TopicPartition(topic, partition), rest, appended)
    producer.flush()
    errors = chain(
        ((record, _error(future)) for record, future in opening),
        ((receipt.record, receipt.error()) for receipt in appended),
    )
    return [(record, error) for record, error in errors if error]


def _by_partition(
    producer: KafkaProducer, records: Sequence[Outgoing]
) -> dict[tuple[str, int], list[Outgoing]]:
    """As the producer would place them, each in order."""
    numbers = {
        topic: sorted(producer.partitions_for(topic)) for topic in {r.topic for r in records}
    }
    found = defaultdict(list)
    for record in records:
        topic, value, key, _ = record
        if key is None:
            partition = producer._partition(topic, None, None, value, None, value)
        else:
            partition = numbers[topic][(murmur2(key) & 0x7FFFFFFF) % len(numbers[topic])]
        found[topic, partition].append(record)
    return found


def _append(
    producer: KafkaProducer, to: TopicPartition, rest: Iterator[Outgoing], receipts: list[_Receipt]
) -> Outgoing | None:
    """Fill the partition's open batch, if it has one. The first record that did not go in."""
    accumulator, now = producer._accumulator, int(time() * 1000)
    # The sender takes a batch away under the same lock.
    with accumulator._tp_lock(to):
        if not (waiting := accumulator._batches.get(to)):
            return next(rest, None)
        batch = waiting[-1]
        for record in rest:
            if not (added := batch.records.append(now, record.key, record.value, record.headers)):
                return record
            receipts.append(receipt := _Receipt(record, batch.produce_future, added.offset))
            batch._record_futures.append(receipt)
    return None


def _error(future: Any) -> Exception | None:
    try:
        future.get()
    except KafkaError as error:
        return cast("Exception", error)
    return None
