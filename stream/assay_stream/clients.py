"""kafka-python's clients, mended where version 3.0.13 would leak, stall or ignore a setting."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from kafka import KafkaConsumer, KafkaProducer
from kafka.errors import KafkaError, SaslAuthenticationFailedError, UnsupportedSaslMechanismError
from kafka.net.compat import KafkaNetClient
from kafka.record.default_records import DefaultRecordBatch

LOGIN_ERRORS = (SaslAuthenticationFailedError, UnsupportedSaslMechanismError)


class Consumer(KafkaConsumer):  # type: ignore[misc]
    """It never creates a topic: a misspelt or deleted input must not become a new, silent one."""

    def __init__(self, **settings: Any) -> None:
        self._network: KafkaNetClient | None = None
        try:
            super().__init__(**settings, kafka_client=self._open_network)
        except BaseException:
            # Its thread and sockets outlive a failed start, and an outage brings hundreds of those.
            if self._network:
                self._network.close()
            raise

    def topic_id(self, topic: str) -> object:
        """It changes when a topic is deleted and made again."""
        return self._network and self._network.cluster.topic_id(topic)

    def see_rebalance_through(self) -> None:
        """One that new partitions set off is forgotten if a poll times out halfway through it."""
        self._coordinator.request_rejoin()

    def forget_offset_answers(self) -> None:
        """The answer to a `committed` that timed out is given to the next, however much later."""
        self._coordinator._offset_fetch_futures.clear()

    def _open_network(self, **settings: Any) -> KafkaNetClient:
        self._network = network = KafkaNetClient(**settings)
        # The consumer's setting of this name never reaches its metadata requests.
        network.cluster.config["allow_auto_create_topics"] = False
        return network


class Producer(KafkaProducer):  # type: ignore[misc]
    def flush(self, timeout: float | None = None) -> None:
        """Each record's own future tells how it fared.

        kafka-python raises here when it splits a batch, and on a timeout, which would keep
        `close` from ending its thread.
        """
        with suppress(KafkaError):
            super().flush(timeout)


class Complaint(logging.Handler):
    error: Exception | None = None

    def emit(self, record: logging.LogRecord) -> None:
        for argument in record.args or ():
            # A broker that refuses a login hangs up, and at times only that is seen.
            if isinstance(argument, LOGIN_ERRORS if self.error else Exception):
                self.error = argument


@contextmanager
def first_complaint() -> Iterator[Complaint]:
    """kafka-python raises a timeout, and only logs the cause, such as a bad certificate."""
    logger, complaint = logging.getLogger("kafka.net"), Complaint(logging.ERROR)
    logger.addHandler(complaint)
    try:
        yield complaint
    finally:
        logger.removeHandler(complaint)


class _Lenient(bytearray):
    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return _Lenient(found) if isinstance(index, slice) else found

    def decode(self, encoding: str = "utf-8", errors: str = "strict") -> str:
        return super().decode(encoding, "replace")


_read_strictly = DefaultRecordBatch._read_msg


def _read_record(batch: DefaultRecordBatch) -> Any:
    """A broker takes a header whose name is not UTF-8, and kafka-python can never read past it."""
    try:
        return _read_strictly(batch)
    except UnicodeDecodeError:
        batch._buffer = _Lenient(batch._buffer)
        return _read_strictly(batch)


DefaultRecordBatch._read_msg = _read_record
