"""The loop: read a batch, write what it gave, then commit. Delivery is at least once."""

import logging
import threading
import time
from collections import Counter
from typing import Any

import msgspec
from kafka import KafkaConsumer, KafkaProducer, OffsetAndMetadata
from kafka.errors import (
    CommitFailedError,
    KafkaError,
    MessageSizeTooLargeError,
    RebalanceInProgressError,
)

from assay import AssayError, Scorer
from assay.errors import InputError
from assay_stream.broker import Settings, connect
from assay_stream.pipeline import Outcome, Record, origin, process

log = logging.getLogger(__name__)

_POLL_MS = 200
_COMMIT_MS = 60_000
_SECONDS_BETWEEN_REPORTS = 30


def run(scorer: Scorer, settings: Settings, stop: threading.Event) -> None:
    """Once `stop` is set, the batch under way is finished and committed."""
    totals: Counter[str] = Counter()
    reported_at = time.monotonic()
    with connect(settings) as (consumer, producer):
        log.info("Reading %s, and writing verdicts to %s.", settings.input, settings.output)
        try:
            while not stop.is_set():
                if not (polled := consumer.poll(_POLL_MS)):
                    continue
                records = [record for part in polled.values() for record in part]
                outcome = process(scorer, records)
                _write(producer, settings, outcome)
                _commit(consumer, polled)
                totals.update(_tally(outcome, len(records)))
                if time.monotonic() - reported_at > _SECONDS_BETWEEN_REPORTS:
                    log.info("So far: %s.", _summary(totals))
                    reported_at = time.monotonic()
        except KafkaError as error:
            raise AssayError(
                f"Kafka failed ({error}). Nothing is lost: once it is well, start the job again"
            ) from error
    log.info("Stopped: %s.", _summary(totals))


def _write(producer: KafkaProducer, settings: Settings, outcome: Outcome) -> None:
    """Return only when the broker holds everything. A flush alone hides failures."""
    sent = [
        producer.send(
            settings.output, msgspec.json.encode(verdict), (verdict.id or origin(record)).encode()
        )
        for record, verdict in outcome.verdicts
    ]
    letters = [_send_dead_letter(producer, settings, *letter) for letter in outcome.dead_letters]
    producer.flush()
    for future, (record, error) in zip(letters, outcome.dead_letters, strict=True):
        if future is None or isinstance(future.exception, MessageSizeTooLargeError):
            # Its origin still finds it in the input topic, and the partition is not stalled.
            log.warning("%s is too large for %s.", origin(record), settings.dead_letter)
            headers = [*_cause(record, error), ("assay.truncated", b"true")]
            sent.append(producer.send(settings.dead_letter, b"", headers=headers))
            producer.flush()
        else:
            sent.append(future)
    for future in sent:
        if not future.succeeded():
            future.get()


def _send_dead_letter(
    producer: KafkaProducer, settings: Settings, record: Record, error: InputError
) -> Any:
    # kafka-python reads a header with no value, but refuses to write one.
    headers = [(name, value or b"") for name, value in record.headers] + _cause(record, error)
    try:
        return producer.send(settings.dead_letter, record.value, record.key, headers)
    except MessageSizeTooLargeError:
        return None


def _cause(record: Record, error: InputError) -> list[tuple[str, bytes]]:
    return [("assay.error", str(error).encode()), ("assay.origin", origin(record).encode())]


def _commit(consumer: KafkaConsumer, polled: dict[Any, list[Record]]) -> None:
    offsets = {part: OffsetAndMetadata(records[-1].offset + 1) for part, records in polled.items()}
    try:
        consumer.commit(offsets, timeout_ms=_COMMIT_MS)
    except (CommitFailedError, RebalanceInProgressError):
        log.warning("The group rebalanced before a commit, so some verdicts may be written twice.")


def _tally(outcome: Outcome, records: int) -> dict[str, int]:
    return {
        "verdicts": len(outcome.verdicts),
        "flagged": sum(verdict.label == "flagged" for _, verdict in outcome.verdicts),
        "dead letters": len(outcome.dead_letters),
        "skipped": records - len(outcome.verdicts) - len(outcome.dead_letters),
    }


def _summary(totals: Counter[str]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in totals.items()) or "no messages"
