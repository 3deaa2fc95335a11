from contextlib import suppress
from types import SimpleNamespace

from kafka import OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaTimeoutError

from assay_stream import intake
from assay_stream.broker import Broker
from assay_stream.intake import Intake
from tests.programs import wait_until
from tests.samples import message
from tests.topics import Topics


def test_a_new_partition_starts_at_its_offset_and_not_at_a_late_answer_from_before(kafka):
    topics = Topics(kafka)
    topics.send([message(name) for name in ("done", "done too", "next")])
    partition = TopicPartition(topics.input, 0)
    with Broker(kafka).consumer(group_id=topics.group) as consumer:
        consumer.commit({partition: OffsetAndMetadata(1)})
        unread = consumer._coordinator._offset_fetch_futures

        def gives_up_waiting():
            with suppress(KafkaTimeoutError):
                consumer.committed(partition, timeout_ms=0)
            return unread

        wait_until(gives_up_waiting)
        wait_until(lambda: all(answer.is_done for answer in unread.values()))
        with Broker(kafka).consumer(group_id=topics.group) as other:
            other.commit({partition: OffsetAndMetadata(2)})
        batch = wait_until(Intake(consumer, topics.input).take)
    assert [record.offset for record in batch.records] == [2]


def test_under_a_backlog_batches_grow_unless_the_model_is_slow(kafka, monkeypatch):
    monkeypatch.setattr(intake, "BATCH_ITEMS", 300)
    monkeypatch.setattr(intake, "_MOST_RECORDS", 1_200)
    topics, late = Topics(kafka), [0]
    topics.send(b"{}" for _ in range(3_000))
    clock = SimpleNamespace(monotonic=lambda: late[0])
    monkeypatch.setattr(intake, "time", clock)
    with Broker(kafka).consumer(group_id=topics.group) as consumer:
        take, sizes = Intake(consumer, topics.input).take, []
        for seconds in (1, 0.1, 60, 0):
            sizes.append(len(wait_until(take).records))
            late[0] += seconds
    assert sizes == [300, 600, 1_200, 300]
