"""Sends dead letters back to the input topic, for another try."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaError

from assay.errors import InputError
from assay_stream.broker import ANSWER_MS, Broker, BrokerError, partitions_to_read
from assay_stream.dead_letters import Unpacker
from assay_stream.intake import incoming
from assay_stream.logs import event
from assay_stream.sending import Outgoing
from assay_stream.stopping import Stop
from assay_stream.writer import (
    WRITE_SECONDS,
    OversizeError,
    Position,
    Transactions,
    Writer,
)

log = logging.getLogger(__name__)

_SLICE = 256


def replay(
    broker: Broker, topic: str, to: str, group: str, exactly_once: bool, again: bool, stop: Stop
) -> Counter[str]:
    """Replay what `topic` holds now and `group` has not replayed, or with `again`, all of it.

    It reads from the start, since a letter's first parts may lie before the group's offset.
    """
    totals = Counter(replayed=0, failed=0)
    unpacker = Unpacker(to)
    # The same id in every run, so that of two at once, the later shuts the earlier out.
    transactions = Transactions(group, WRITE_SECONDS) if exactly_once else None

    def replay_partition(
        consumer: KafkaConsumer, writer: Writer, partition: TopicPartition, done: int, end: int
    ) -> None:
        for records in _slices(consumer, partition, end, stop):
            messages = _unpack(unpacker, records, done, totals)
            if (offset := records[-1].offset + 1) <= done:
                continue
            offsets = {partition: OffsetAndMetadata(offset)}
            _write(writer, messages, Position(offsets, consumer.group_metadata()), totals)
            if not exactly_once:
                consumer.commit(offsets, timeout_ms=ANSWER_MS)

    try:
        with broker.consumer(group_id=group) as consumer:
            partitions = partitions_to_read(consumer, topic)
            partitions_to_read(consumer, to)
            with closing(Writer(broker, [to], transactions)) as writer:
                # A letter that fails again comes back behind these, and waits for the next run.
                for partition, end in consumer.end_offsets(partitions, ANSWER_MS).items():
                    done = 0 if again else consumer.committed(partition, timeout_ms=ANSWER_MS) or 0
                    if done < end:
                        replay_partition(consumer, writer, partition, done, end)
    except KafkaError as error:
        raise BrokerError(f"Kafka failed ({error}). Run the command again to go on") from error
    return totals


def _slices(
    consumer: KafkaConsumer, partition: TopicPartition, end: int, stop: Stop
) -> Iterator[list[Any]]:
    consumer.assign([partition])
    consumer.seek(partition, position := consumer.beginning_offsets([partition])[partition])
    moved_at = time.monotonic()
    while position < end and not stop.is_requested:
        polled = consumer.poll(200, _SLICE).get(partition, [])
        if records := [record for record in polled if record.offset < end]:
            yield records
        if (reached := consumer.position(partition, ANSWER_MS) or 0) > position:
            position, moved_at = reached, time.monotonic()
        elif time.monotonic() - moved_at > WRITE_SECONDS:
            raise BrokerError(f"no answer about {partition.topic}. Run the command again to go on")


def _unpack(
    unpacker: Unpacker, records: list[Any], done: int, totals: Counter[str]
) -> dict[str, Outgoing]:
    messages = {}
    for record in records:
        letter = incoming(record)
        try:
            if (message := unpacker.message(letter)) and record.offset >= done:
                messages[letter.origin] = message
        except InputError as error:
            if record.offset >= done:
                _pass_over(letter.origin, error, totals)
    return messages


def _write(
    writer: Writer, messages: dict[str, Outgoing], position: Position, totals: Counter[str]
) -> None:
    while True:
        try:
            writer.write(list(messages.values()), position)
            break
        except OversizeError as refusal:
            origin = next(name for name, sent in messages.items() if sent is refusal.record)
            del messages[origin]
            _pass_over(origin, refusal, totals)
    totals["replayed"] += len(messages)


def _pass_over(origin: str, cause: Exception, totals: Counter[str]) -> None:
    totals["failed"] += 1
    log.error("%s is not replayed: %s.", origin, cause, extra=event("not_replayed", origin=origin))
