import random
from contextlib import closing

import pytest

from assay_stream.broker import Broker
from assay_stream.sending import Outgoing
from assay_stream.writer import OversizeError, Transactions, Writer
from tests.topics import Topics


@pytest.fixture(params=["transactions", "none"])
def writing(request, kafka):
    def opened(topics):
        transactions = Transactions(topics.group, 10) if request.param == "transactions" else None
        return closing(Writer(Broker(kafka), [topics.output], transactions))

    return opened


def noise(topic, count, size):
    """Compression cannot shrink it."""
    chance = random.Random(0)
    return [
        Outgoing(topic, chance.randbytes(size), b"key-%d" % number, [("n", b"%d" % number)])
        for number in range(count)
    ]


def test_records_go_where_and_in_the_order_that_the_producer_would_send_them(kafka, writing):
    topics = Topics(kafka, partitions=3)
    # Several batches for each partition, and a tombstone.
    records = [*noise(topics.output, 200, 8_000), Outgoing(topics.output, None, b"key-0", [])]
    with writing(topics) as writer, closing(topics.producer()) as producer:
        writer.write(records)
        for record in records:
            producer.send(topics.input, *record[1:])
    ours, theirs = (
        [(r.partition, r.key, r.value, r.headers) for r in topics.read(topic, len(records))]
        for topic in (topics.output, topics.input)
    )
    assert sorted(ours, key=lambda r: r[0]) == sorted(theirs, key=lambda r: r[0])


def test_a_batch_that_the_topic_refuses_is_split_and_keeps_its_order(kafka, writing):
    topics = Topics(kafka, limits={"out": 5_000})
    records = noise(topics.output, 20, 1_000)
    records[3] = records[3]._replace(key=None)
    with writing(topics) as writer:
        writer.write(records)
    assert [found.value for found in topics.read(topics.output)] == [r.value for r in records]


@pytest.mark.parametrize("place", [0, 5, 9])
def test_a_record_that_is_refused_is_named_wherever_it_is_in_its_batch(kafka, writing, place):
    topics = Topics(kafka, limits={"out": 5_000})
    records = noise(topics.output, 10, 100)
    records[place] = noise(topics.output, 1, 6_000)[0]
    with writing(topics) as writer, pytest.raises(OversizeError) as raised:
        writer.write(records)
    assert raised.value.record is records[place]
