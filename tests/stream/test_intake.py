from contextlib import suppress

from kafka import OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaTimeoutError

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
