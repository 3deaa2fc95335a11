"""A fresh set of topics on the test broker."""

import json
import time
import uuid
from contextlib import closing

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition

from tests.programs import running


class Topics:
    def __init__(self, servers, partitions=1, dead_letter_config=None):
        self.servers = servers
        self.group = name = uuid.uuid4().hex
        self.input, self.output, self.dead = f"{name}-in", f"{name}-out", f"{name}-dead"
        topics = {
            self.input: {"num_partitions": partitions},
            self.output: {"num_partitions": 1},
            self.dead: {"num_partitions": 1, "configs": dead_letter_config or {}},
        }
        with closing(KafkaAdminClient(bootstrap_servers=servers)) as admin:
            admin.create_topics(topics, wait_for_metadata=True)
        self.options = [
            *("--bootstrap-servers", servers, "--group", self.group, "--input", self.input),
            *("--output", self.output, "--dead-letter", self.dead),
        ]

    def send(self, values, compression=None, **record):
        producer = KafkaProducer(bootstrap_servers=self.servers, compression_type=compression)
        with closing(producer):
            for future in [producer.send(self.input, value, **record) for value in values]:
                future.get(60)

    def job(self, *args):
        return running("stream", *self.options, *args)

    def read(self, topic, count=None):
        """Wait for `count` records or, with no count, give all that the topic holds."""
        part = TopicPartition(topic, 0)
        consumer = KafkaConsumer(bootstrap_servers=self.servers, auto_offset_reset="earliest")
        with closing(consumer):
            consumer.assign([part])
            count = consumer.end_offsets([part])[part] if count is None else count
            records, deadline = [], time.monotonic() + 120
            while len(records) < count:
                assert time.monotonic() < deadline, f"{len(records)} of {count} records came"
                records += consumer.poll(200).get(part, [])
        return records

    def verdicts(self, count=None):
        return [json.loads(record.value) for record in self.read(self.output, count)]

    def committed(self):
        consumer = KafkaConsumer(bootstrap_servers=self.servers, group_id=self.group)
        with closing(consumer):
            return consumer.committed(TopicPartition(self.input, 0))
