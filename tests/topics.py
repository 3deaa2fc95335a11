"""A fresh set of topics on the test broker."""

import json

from kafka.admin import ConfigResource

from benchmarks.stream.topics import Topics as BareTopics
from tests.programs import assay, running


class Topics(BareTopics):
    def job(self, *args, **options):
        return running("stream", *self.options, *args, **options)

    def verdicts(self, count=None):
        return [json.loads(record.value) for record in self.read(self.output, count)]

    def replay(self, *args):
        return assay("replay", *self.replay_options, *args, timeout=120)

    def set_limit(self, topic, size):
        self.configure(topic, {"max.message.bytes": str(size)})

    def configure(self, topic, settings):
        with self.admin() as admin:
            admin.alter_configs([ConfigResource("TOPIC", topic, settings)])
