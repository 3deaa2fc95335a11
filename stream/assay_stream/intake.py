"""Takes batches from the input topic, as one member of the consumer group."""

import time
from collections.abc import Collection
from typing import Any, NamedTuple, Self

from kafka import (
    ConsumerGroupMetadata,
    ConsumerRebalanceListener,
    OffsetAndMetadata,
    TopicPartition,
)
from kafka.errors import KafkaTimeoutError
from kafka.structs import MemberState

from assay.limits import BATCH_ITEMS
from assay_stream.broker import ANSWER_MS, BrokerError, partitions_to_read
from assay_stream.clients import Consumer
from assay_stream.pipeline import BATCH_BYTES, Incoming
from assay_stream.writer import Position

# The longest that a batch may take, and so the longest that a rebalance may wait for one.
BATCH_SECONDS = 300

_IDLE_MS = 200
_TOP_UP_MS = 1
# A poll is limited in records, not bytes, and compression hides how large they are.
_SLICE = 256
_SECONDS_BETWEEN_PROBES = 3
# A commit costs about the same for any batch, in Kafka and in the store. So under a backlog batches
# grow, as far as the model is quick enough that a stop or a rebalance does not wait long for one.
_MOST_RECORDS = 4 * BATCH_ITEMS
_GROWN_BATCH_SECONDS = 2


class Batch(NamedTuple):
    records: list[Any]
    member: ConsumerGroupMetadata

    def split(self, count: int) -> tuple[Self, Self]:
        return self._replace(records=self.records[:count]), self._replace(
            records=self.records[count:]
        )

    def position(self) -> Position:
        last = {record.partition: record for record in self.records}
        offsets = {
            TopicPartition(record.topic, number): OffsetAndMetadata(record.offset + 1)
            for number, record in last.items()
        }
        return Position(offsets, self.member)

    def age(self) -> float:
        """Of the oldest record, in seconds, by Kafka's timestamp."""
        return time.time() - float(min(record.timestamp for record in self.records)) / 1000


def incoming(record: Any) -> Incoming:
    origin = f"{record.topic}:{record.partition}:{record.offset}"
    return Incoming(origin, record.value, record.key, record.headers)


class Intake(ConsumerRebalanceListener):  # type: ignore[misc]
    """Every batch that it gives must be committed, or else it must be closed.

    kafka-python keeps a partition's position across rebalances, though another member may have
    moved on meanwhile. So each assignment starts paused, until its committed offsets are read.
    """

    def __init__(self, consumer: Consumer, topic: str) -> None:
        self._consumer, self._topic = consumer, topic
        self._partitions = partitions_to_read(consumer, topic)
        self._topic_id = consumer.topic_id(topic)
        self._rebalances = 0
        self._slice = 1
        self._last_count, self._taken_at = 0, time.monotonic()
        self._stable_at = time.monotonic()
        self._probe()
        consumer.subscribe([topic], listener=self)

    def on_partitions_revoked(self, revoked: Collection[TopicPartition]) -> None:
        self._rebalances += 1
        self._consumer.see_rebalance_through()

    def on_partitions_assigned(self, assigned: Collection[TopicPartition]) -> None:
        self._rebalances += 1
        self._consumer.forget_offset_answers()
        self._consumer.pause(*assigned)
        for partition in assigned:
            # With a position, kafka-python asks for none by itself.
            self._consumer.seek(partition, 0)

    @property
    def is_reading(self) -> bool:
        return self._is_stable() and not self._consumer.paused()

    def take(self) -> Batch | None:
        """Whatever is waiting, up to a bounded size. None after a short wait for nothing."""
        room = self._room()
        self._resume()
        records, size = self._poll(_IDLE_MS, room)
        if self._consumer.topic_id(self._topic) not in (None, self._topic_id):
            raise BrokerError(f"the topic {self._topic} was deleted and made again")
        if not records:
            self._check_idle()
            return None
        rebalances, member = self._rebalances, self._consumer.group_metadata()
        # With no generation, the broker would take the offsets of a member that it has dropped.
        if member.state != MemberState.STABLE:
            raise BrokerError("the group dropped this worker")
        while size < BATCH_BYTES and len(records) < room:
            more, more_size = self._poll(_TOP_UP_MS, room - len(records))
            records += more
            size += more_size
            if self._rebalances != rebalances:
                return None
            if not more or len(more) < self._slice // 2:
                break
        self._heard_at = self._stable_at = self._taken_at = time.monotonic()
        self._last_count = len(records)
        return Batch(records, member)

    def lag(self, in_hand: Batch | None) -> dict[int, int]:
        """The messages of this worker's partitions that are not yet done, as far as it knows."""
        consumer = self._consumer
        firsts = {r.partition: r.offset for r in reversed(in_hand.records if in_hand else ())}
        lag = {}
        for partition in consumer.assignment() - consumer.paused():
            end = max(consumer.highwater(partition) or 0, self._ends.get(partition, 0))
            position = consumer.position(partition, 0)
            if (done := firsts.get(partition.partition, position)) is not None:
                lag[partition.partition] = max(0, end - done)
        return lag

    def _room(self) -> int:
        """By how fast the last batch was done."""
        rate = self._last_count / max(time.monotonic() - self._taken_at, 1e-3)
        return max(BATCH_ITEMS, min(int(rate * _GROWN_BATCH_SECONDS), _MOST_RECORDS))

    def _poll(self, wait_ms: int, room: int) -> tuple[list[Any], int]:
        """With their bytes."""
        polled = self._consumer.poll(wait_ms, min(self._slice, room))
        records = [record for part in polled.values() for record in part]
        if size := _bytes(records):
            fitting = BATCH_BYTES * len(records) // (4 * size)
            self._slice = max(1, min(fitting, 2 * self._slice, _SLICE))
        return records, size

    def _resume(self) -> None:
        for partition in self._consumer.paused() if self._is_stable() else ():
            try:
                # The broker answers only once no open transaction holds offsets for the partition.
                committed = self._consumer.committed(partition, timeout_ms=_IDLE_MS)
            except KafkaTimeoutError:
                continue
            # An offset that retention has removed, as 0 may be, is reset to the earliest.
            self._consumer.seek(partition, committed or 0)
            self._consumer.resume(partition)

    def _check_idle(self) -> None:
        """A poll is as silent about a broker that is down as about an empty topic."""
        now = time.monotonic()
        if self._is_stable():
            self._stable_at = now
        elif now - self._stable_at > BATCH_SECONDS + 60:
            raise BrokerError("the group did not finish its rebalance")
        if now - self._heard_at > _SECONDS_BETWEEN_PROBES:
            self._probe()

    def _probe(self) -> None:
        try:
            self._ends = self._consumer.end_offsets(self._partitions, ANSWER_MS)
        except KafkaTimeoutError as error:
            raise BrokerError(f"no answer about the topic {self._topic}") from error
        self._heard_at = time.monotonic()

    def _is_stable(self) -> bool:
        return bool(self._consumer.group_metadata().state == MemberState.STABLE)


def _bytes(records: list[Any]) -> int:
    """A part that is missing has the size -1. Each record counts for at least one byte."""
    return sum(
        r.serialized_value_size + r.serialized_key_size + r.serialized_header_size + 4
        for r in records
    )
