"""Writes a batch of records, with the offsets that it stands for."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import NamedTuple

from kafka import ConsumerGroupMetadata, KafkaProducer, OffsetAndMetadata, TopicPartition
from kafka.errors import (
    KafkaError,
    KafkaTimeoutError,
    MessageSizeTooLargeError,
    RecordListTooLargeError,
)

from assay_stream.broker import Broker, BrokerError, require_writable
from assay_stream.sending import Outgoing, deliver

# Under the 30 seconds that Kubernetes leaves between SIGTERM and SIGKILL.
WRITE_SECONDS = 20
# A new cluster creates its log of transactions on first use.
_TRIES_TO_INITIALISE = 3
_TOO_LARGE = (MessageSizeTooLargeError, RecordListTooLargeError)


def size_of(record: Outgoing) -> int:
    headers = sum(len(name) + len(value) for name, value in record.headers)
    return len(record.value or b"") + len(record.key or b"") + headers


class Position(NamedTuple):
    """How far a member of a group has read. The broker refuses it from a member it has dropped."""

    offsets: Mapping[TopicPartition, OffsetAndMetadata]
    member: ConsumerGroupMetadata


class Transactions(NamedTuple):
    """A new writer with the same `id` aborts what the last one left open, and shuts it out."""

    id: str
    timeout_seconds: int


class OversizeError(BrokerError):
    """The topic refuses one record as too large. The writer can be used again."""

    def __init__(self, record: Outgoing) -> None:
        super().__init__(
            f"the topic {record.topic} refuses a message of {size_of(record):,} bytes. "
            "Raise its max.message.bytes"
        )
        self.record = record


class Writer:
    """After any error but `OversizeError`, close it and open another."""

    def __init__(
        self, broker: Broker, topics: Sequence[str], transactions: Transactions | None = None
    ) -> None:
        self._connect = partial(_producer, broker, topics, transactions)
        self._is_transactional = transactions is not None
        self._stack = ExitStack()
        self._producer = self._stack.enter_context(self._connect())

    def close(self) -> None:
        self._stack.close()

    def write(self, records: Sequence[Outgoing], position: Position | None = None) -> None:
        """Return once the broker holds every record.

        With transactions, the records and `position` are committed together or not at all.
        Without, some records may be written though this raises, and `position` is not used.
        """
        try:
            _within(WRITE_SECONDS, lambda: self._write(records, position))
        except OversizeError:
            if self._is_transactional:
                # A refused batch leaves a gap in the producer's sequence numbers.
                self.close()
                self._producer = self._stack.enter_context(self._connect())
            raise
        except KafkaError as error:
            raise BrokerError(f"Kafka did not take a batch ({error})") from error

    def _write(self, records: Sequence[Outgoing], position: Position | None) -> None:
        producer = self._producer
        if self._is_transactional:
            producer.begin_transaction()
        _send_all(producer, records)
        if self._is_transactional:
            if position:
                producer.send_offsets_to_transaction(position.offsets, position.member)
            producer.commit_transaction()


@contextmanager
def _producer(
    broker: Broker, topics: Sequence[str], transactions: Transactions | None
) -> Iterator[KafkaProducer]:
    settings = (
        {
            "transactional_id": transactions.id,
            "transaction_timeout_ms": transactions.timeout_seconds * 1000,
        }
        if transactions
        # A broker without transactions may lack idempotence too. One request in flight keeps order.
        else {"enable_idempotence": False, "max_in_flight_requests_per_connection": 1}
    )
    with broker.producer(**settings) as producer:
        for topic in topics:
            require_writable(producer, topic)
        if transactions:
            _initialise(producer, transactions.id)
        yield producer


def _initialise(producer: KafkaProducer, name: str) -> None:
    try:
        for _ in range(_TRIES_TO_INITIALISE - 1):
            with suppress(KafkaTimeoutError):
                producer.init_transactions()
        producer.init_transactions()
    except KafkaError as error:
        raise BrokerError(
            f"cannot start transactions as {name} ({error}). Check the user's ACLs and, with fewer "
            "than three brokers, their transaction.state.log.replication.factor. For a broker "
            "that has no transactions, use --delivery at-least-once"
        ) from error


def _send_all(producer: KafkaProducer, records: Sequence[Outgoing]) -> None:
    failed = deliver(producer, records)
    # One refused record fails the others of its transaction, with its own error.
    if refused := [(record, error) for record, error in failed if isinstance(error, _TOO_LARGE)]:
        record, error = max(refused, key=lambda refusal: size_of(refusal[0]))
        raise OversizeError(record) from error
    if failed:
        raise failed[0][1]


def _within(seconds: float, work: Callable[[], None]) -> None:
    """kafka-python waits on a transaction for ever, even after its producer is closed."""
    done: Future[None] = Future()

    def run() -> None:
        try:
            work()
            done.set_result(None)
        except BaseException as error:
            done.set_exception(error)

    threading.Thread(target=run, name="assay-writer", daemon=True).start()
    try:
        done.result(seconds)
    except TimeoutError:
        raise KafkaTimeoutError(f"no answer in {seconds} seconds") from None
