"""A fresh set of topics, and an independent way to write and read them. The tests use it too."""

import itertools
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition

_PATIENCE_SECONDS = 120


class Topics:
    """`limits` gives the largest message in bytes for "in", "out" or "dead"."""

    def __init__(
        self, servers: str, partitions: int = 1, limits: Mapping[str, int] | None = None
    ) -> None:
        self.servers = servers
        self.group = name = uuid.uuid4().hex
        self.input, self.output, self.dead = f"{name}-in", f"{name}-out", f"{name}-dead"
        topics: dict[str, Any] = {
            self.input: {"num_partitions": partitions},
            self.output: {"num_partitions": partitions},
            self.dead: {"num_partitions": 1},
        }
        for suffix, limit in (limits or {}).items():
            topics[f"{name}-{suffix}"]["configs"] = {"max.message.bytes": str(limit)}
        with self.admin() as admin:
            admin.create_topics(topics, wait_for_metadata=True)
        self.partitions = [TopicPartition(self.input, number) for number in range(partitions)]
        self.replay_options = [
            *("--bootstrap-servers", servers, "--group", self.group),
            *("--input", self.input, "--dead-letter", self.dead),
        ]
        self.options = [*self.replay_options, "--output", self.output]

    def producer(self, compression: str | None = None, linger_ms: int = 5) -> KafkaProducer:
        return KafkaProducer(
            bootstrap_servers=self.servers,
            compression_type=compression,
            batch_size=256 * 1024,
            linger_ms=linger_ms,
            max_request_size=64 * 1024 * 1024,
            metrics_enabled=False,
        )

    def send(
        self, values: Iterable[bytes | None], compression: str | None = None, **record: Any
    ) -> None:
        """Across the partitions in turn."""
        turns = zip(values, itertools.cycle(self.partitions))
        with closing(self.producer(compression)) as producer:
            while some := list(itertools.islice(turns, 20_000)):
                sent = [producer.send(p.topic, v, partition=p.partition, **record) for v, p in some]
                for future in sent:
                    future.get(_PATIENCE_SECONDS)

    def reader(self, topic: str, isolation: str = "read_committed") -> KafkaConsumer:
        consumer = KafkaConsumer(
            bootstrap_servers=self.servers,
            auto_offset_reset="earliest",
            isolation_level=isolation,
            max_poll_records=10_000,
            fetch_max_wait_ms=50,
            retry_backoff_ms=5,
            metrics_enabled=False,
        )
        consumer.assign([TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic)])
        return consumer

    def read(
        self, topic: str, count: int | None = None, isolation: str = "read_committed"
    ) -> list[Any]:
        """Wait for `count` committed records or, with no count, give all that the topic holds."""
        return list(self._records(topic, count, isolation))

    def committed(self) -> int:
        """The group's offsets, added up."""
        with self.admin() as admin:
            offsets = admin.list_group_offsets(self.group)[self.group]
        return sum(position.offset for position in offsets.values())

    def members(self) -> int:
        """Those of the group, or 0 while it rebalances."""
        with self.admin() as admin:
            group = admin.describe_groups([self.group])[self.group]
        return len(group["members"]) if group["group_state"] == "Stable" else 0

    def admin(self) -> closing[KafkaAdminClient]:
        return closing(KafkaAdminClient(bootstrap_servers=self.servers))

    def _records(self, topic: str, count: int | None, isolation: str) -> Iterator[Any]:
        with (
            closing(self.reader(topic, isolation)) as consumer,
            closing(KafkaConsumer(bootstrap_servers=self.servers)) as uncommitted,
        ):
            # Past any transaction that is still open, so that nothing can hide behind one.
            ends = uncommitted.end_offsets(consumer.assignment())
            seen, deadline = 0, time.monotonic() + _PATIENCE_SECONDS
            while seen < count if count else any(consumer.position(p) < ends[p] for p in ends):
                if time.monotonic() > deadline:
                    raise TimeoutError(f"only {seen} records came from {topic}")
                for records in consumer.poll(100).values():
                    seen += len(records)
                    yield from records
