"""Connects to Kafka, and names what is wrong when it cannot."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from kafka.errors import (
    KafkaError,
    KafkaTimeoutError,
    SaslAuthenticationFailedError,
    UnsupportedSaslMechanismError,
)

from assay import AssayError
from assay.limits import MAX_MESSAGE_BYTES
from assay_stream.security import Sasl, Tls, client_settings

ANSWER_MS = 6_000
_CLOSE_MS = 2_000


class BrokerError(AssayError):
    """Kafka cannot be reached, or refuses what it is asked."""


@dataclass(frozen=True)
class Broker:
    servers: str
    tls: Tls | None = None
    sasl: Sasl | None = None
    compression: str = "lz4"

    @contextmanager
    def consumer(self, **settings: Any) -> Iterator[KafkaConsumer]:
        with self._connecting():
            consumer = KafkaConsumer(
                **self._settings(),
                # Offsets are committed only with, or after, what their records gave.
                enable_auto_commit=False,
                auto_offset_reset="earliest",
                isolation_level="read_committed",
                # A misspelt input must not become a new, silent topic.
                allow_auto_create_topics=False,
                fetch_max_bytes=8 * 1024 * 1024,
                # While a fetch waits on idle partitions, none is sent for the busy ones.
                fetch_max_wait_ms=50,
                **settings,
            )
        try:
            yield consumer
        finally:
            with suppress(KafkaError):
                consumer.close(autocommit=False, timeout_ms=_CLOSE_MS)

    @contextmanager
    def producer(self, **settings: Any) -> Iterator[KafkaProducer]:
        """What is not yet acknowledged when the block ends is dropped."""
        with self._connecting():
            producer = _Producer(
                **self._settings(),
                acks="all",
                compression_type=None if self.compression == "none" else self.compression,
                batch_size=256 * 1024,
                # Records leave on `flush`, in as few requests as can hold them.
                linger_ms=1_000,
                max_block_ms=ANSWER_MS,
                max_request_size=4 * MAX_MESSAGE_BYTES,
                **settings,
            )
        try:
            yield producer
        finally:
            producer.close(timeout=0)

    def _settings(self) -> dict[str, Any]:
        return {
            **client_settings(self.tls, self.sasl),
            "bootstrap_servers": [server.strip() for server in self.servers.split(",")],
            "bootstrap_timeout_ms": ANSWER_MS,
            "client_id": "assay",
            "metrics_enabled": False,
            "reconnect_backoff_max_ms": 1_000,
            # Also slept when a transaction starts before the markers of the last are written.
            "retry_backoff_ms": 10,
        }

    @contextmanager
    def _connecting(self) -> Iterator[None]:
        try:
            with _first_complaint() as complaint:
                yield
        except (KafkaError, ValueError) as error:
            cause = complaint.error or error
            if isinstance(cause, SaslAuthenticationFailedError | UnsupportedSaslMechanismError):
                raise BrokerError(
                    f"Kafka at {self.servers} refused the login ({cause}). Check --sasl-username, "
                    "--sasl-mechanism and the password"
                ) from error
            raise BrokerError(
                f"cannot reach Kafka at {self.servers} ({cause}). Check --bootstrap-servers and "
                "the TLS and SASL options, or start a local broker with `make kafka`"
            ) from error


def partitions_to_read(consumer: KafkaConsumer, topic: str) -> list[TopicPartition]:
    if not (numbers := consumer.partitions_for_topic(topic)):
        raise BrokerError(
            f"the topic {topic} does not exist, or this user may not see it. "
            "Create it, or name another"
        )
    return [TopicPartition(topic, number) for number in sorted(numbers)]


def require_writable(producer: KafkaProducer, topic: str) -> None:
    """A broker that creates topics on demand creates this one now."""
    try:
        producer.partitions_for(topic)
    except (KafkaError, ValueError) as error:
        cause = "it does not exist" if isinstance(error, KafkaTimeoutError) else error
        raise BrokerError(
            f"cannot write to the topic {topic} ({cause}). Create it, or name another"
        ) from error


class _Producer(KafkaProducer):  # type: ignore[misc]
    def flush(self, timeout: float | None = None) -> None:
        """Each record's own future tells how it fared.

        kafka-python raises here when it splits a batch, and on a timeout, which would keep
        `close` from ending its thread.
        """
        with suppress(KafkaError):
            super().flush(timeout)


class _Complaint(logging.Handler):
    error: Exception | None = None

    def emit(self, record: logging.LogRecord) -> None:
        for argument in record.args or ():
            if isinstance(argument, Exception):
                self.error = self.error or argument


@contextmanager
def _first_complaint() -> Iterator[_Complaint]:
    """kafka-python raises a timeout, and only logs the cause, such as a bad certificate."""
    logger, complaint = logging.getLogger("kafka.net"), _Complaint(logging.ERROR)
    logger.addHandler(complaint)
    try:
        yield complaint
    finally:
        logger.removeHandler(complaint)
