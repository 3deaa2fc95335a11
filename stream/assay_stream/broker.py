"""Connects to Kafka, and names what is wrong when it cannot."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from kafka import KafkaConsumer, KafkaProducer
from kafka.errors import KafkaError

from assay import AssayError
from assay.limits import BATCH_ITEMS, MAX_MESSAGE_BYTES

log = logging.getLogger(__name__)

_CONNECT_MS = 8_000
_CLOSE_SECONDS = 5


@dataclass(frozen=True)
class Settings:
    bootstrap_servers: str
    input: str
    output: str
    dead_letter: str
    group: str

    def __post_init__(self) -> None:
        if len({self.input, self.output, self.dead_letter}) < 3:
            raise AssayError("--input, --output and --dead-letter must be three different topics")


@contextmanager
def connect(settings: Settings) -> Iterator[tuple[KafkaConsumer, KafkaProducer]]:
    shared = {
        "bootstrap_servers": [server.strip() for server in settings.bootstrap_servers.split(",")],
        "bootstrap_timeout_ms": _CONNECT_MS,
        "client_id": "assay",
        "metrics_enabled": False,
    }
    with ExitStack() as stack:
        try:
            consumer = KafkaConsumer(
                **shared,
                group_id=settings.group,
                # Offsets are committed only once their verdicts are safe.
                enable_auto_commit=False,
                auto_offset_reset="earliest",
                isolation_level="read_committed",
                # A misspelt input must not become a new, silent topic.
                allow_auto_create_topics=False,
                max_poll_records=BATCH_ITEMS,
            )
            stack.callback(consumer.close, autocommit=False, timeout_ms=_CLOSE_SECONDS * 1000)
            producer = KafkaProducer(
                **shared,
                # One refused record, such as an oversized dead letter, ends an idempotent producer
                # of kafka-python for good. A single request in flight keeps the order instead.
                enable_idempotence=False,
                max_in_flight_requests_per_connection=1,
                acks="all",
                compression_type="lz4",
                batch_size=128 * 1024,
                linger_ms=5,
                max_block_ms=_CONNECT_MS,
                max_request_size=2 * MAX_MESSAGE_BYTES,
            )
            stack.callback(producer.close, timeout=_CLOSE_SECONDS)
            _subscribe(consumer, settings.input)
        except (KafkaError, ValueError) as error:
            raise AssayError(
                f"cannot reach Kafka at {settings.bootstrap_servers} ({error}). Check "
                "--bootstrap-servers, or start a local broker with `make kafka`"
            ) from error
        for topic in (settings.output, settings.dead_letter):
            _require_topic(producer, topic)
        yield consumer, producer


def _subscribe(consumer: KafkaConsumer, topic: str) -> None:
    if not consumer.partitions_for_topic(topic):
        log.warning("The topic %s does not exist yet. Waiting for it; or check --input.", topic)
    consumer.subscribe([topic])


def _require_topic(producer: KafkaProducer, topic: str) -> None:
    try:
        producer.partitions_for(topic)
    except (KafkaError, ValueError) as error:
        raise AssayError(
            f"cannot write to the topic {topic} ({error}). Create it, or name another"
        ) from error
