"""Writes verdicts and dead letters to their topics."""

import logging
from contextlib import suppress

import msgspec
from kafka import KafkaProducer
from kafka.errors import MessageSizeTooLargeError

from assay.errors import InputError
from assay_stream.broker import Settings
from assay_stream.pipeline import Outcome, Record

log = logging.getLogger(__name__)


def write(producer: KafkaProducer, settings: Settings, outcome: Outcome) -> None:
    """Return only when the broker holds everything.

    It waits on each record. `flush` hides failures, and itself fails when a batch is split.
    """
    sent = [
        producer.send(
            settings.output, msgspec.json.encode(verdict), (verdict.id or _origin(record)).encode()
        )
        for record, verdict in outcome.verdicts
    ]
    _write_dead_letters(producer, settings.dead_letter, outcome.dead_letters)
    for future in sent:
        future.get()


def _write_dead_letters(
    producer: KafkaProducer, topic: str, letters: list[tuple[Record, InputError]]
) -> None:
    sent = {}
    for index, (record, error) in enumerate(letters):
        # kafka-python reads a header with no value, but refuses to write one.
        headers = [(name, value or b"") for name, value in record.headers] + _cause(record, error)
        with suppress(MessageSizeTooLargeError):
            sent[index] = producer.send(topic, record.value, record.key, headers)
    for index, (record, error) in enumerate(letters):
        if index in sent:
            with suppress(MessageSizeTooLargeError):
                sent[index].get()
                continue
        # Its origin still finds it in the input topic, and the partition is not stalled.
        log.warning("%s is too large for %s.", _origin(record), topic)
        headers = [*_cause(record, error), ("assay.truncated", b"true")]
        producer.send(topic, b"", headers=headers).get()


def _cause(record: Record, error: InputError) -> list[tuple[str, bytes]]:
    return [("assay.error", str(error).encode()), ("assay.origin", _origin(record).encode())]


def _origin(record: Record) -> str:
    return f"{record.topic}:{record.partition}:{record.offset}"
