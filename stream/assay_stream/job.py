"""The loop: read a batch, write what it gave, then commit. Delivery is at least once."""

import logging
import threading
import time
from collections import Counter
from typing import Any

from kafka import KafkaConsumer, OffsetAndMetadata
from kafka.errors import (
    CommitFailedError,
    KafkaError,
    RebalanceInProgressError,
)

from assay import AssayError, Scorer
from assay_stream.broker import Settings, connect
from assay_stream.output import write
from assay_stream.pipeline import Outcome, Record, process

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
                write(producer, settings, outcome)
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
