"""A fresh set of topics on the test broker."""

import json

from benchmarks.stream.topics import Topics as BareTopics
from tests.programs import running


class Topics(BareTopics):
    def job(self, *args, **options):
        return running("stream", *self.options, *args, **options)

    def verdicts(self, count=None):
        return [json.loads(record.value) for record in self.read(self.output, count)]
