"""A broker's failures, played by a stand-in: the real one takes 20 seconds to time out."""

import itertools

import pytest
from kafka.errors import TopicAuthorizationFailedError

from assay.limits import BATCH_ITEMS
from assay_stream.broker import BrokerError
from assay_stream.feeds.outlet import Outlet
from assay_stream.feeds.pump import pump
from assay_stream.feeds.received import Mark, Received
from assay_stream.writer import OversizeError
from tests.platforms import Pauses
from tests.samples import message


class Topic:
    """`check` may raise in place of each write."""

    def __init__(self, monkeypatch, check):
        self.held, self.closed, self._check = [], 0, check
        monkeypatch.setattr("assay_stream.feeds.outlet.Writer", lambda *_: self)

    def write(self, records):
        self._check(records)
        self.held += [record.value for record in records]

    def close(self):
        self.closed += 1


def run(messages, stop, acknowledge=None):
    source = ([Received("", value, Mark(n, b""))] for n, value in enumerate(messages))
    return pump(source, Outlet(None, "posts", stop), stop, acknowledge)


def test_an_outage_stops_the_reading_and_the_cursor_and_loses_nothing(monkeypatch):
    read, ahead, acknowledged, stop = [], [], [], Pauses()
    messages = [message(f"{n:05}") for n in range(5 * BATCH_ITEMS)]

    def check(_):
        ahead.append(len(read) - len(topic.held))
        assert len(acknowledged) <= len(topic.held)
        if topic.held and len(stop.seconds) < 8:
            raise BrokerError("down")

    topic = Topic(monkeypatch, check)
    totals = run((read.append(m) or m for m in messages), stop, acknowledged.extend)
    assert (topic.held, totals["posts"]) == (messages, len(acknowledged))
    assert (stop.seconds, topic.closed) == ([0.25, 0.5, 1, 2, 4, 8, 15, 15], 8)
    assert max(ahead) <= 2 * BATCH_ITEMS + 1


@pytest.mark.parametrize(
    ("cause", "said"),
    [
        (None, "messages that are not in posts"),
        (TopicAuthorizationFailedError(), "Allow this user"),
    ],
)
def test_a_stop_in_an_outage_or_a_refused_first_write_is_an_error(monkeypatch, cause, said):
    def check(_):
        raise BrokerError("down") from cause

    Topic(monkeypatch, check)
    acknowledged = []
    with pytest.raises(BrokerError, match=said):
        run([message(1)], Pauses(3), acknowledged.extend)
    assert acknowledged == []


def test_a_stop_writes_what_was_read(monkeypatch):
    stop, topic = Pauses(), Topic(monkeypatch, lambda _: None)

    def messages():
        for number in itertools.count():
            yield message(number)
            stop.is_requested = number == 99

    run(messages(), stop)
    assert topic.held[:100] == [message(number) for number in range(100)]


def test_a_refusal_inside_a_batch_costs_only_its_own_message(monkeypatch):
    def check(records):
        if refused := [record for record in records if b"noise" in record.value]:
            raise OversizeError(refused[0])

    topic = Topic(monkeypatch, check)
    messages = [message(1, "a" * 99), message(2), message(3, "noise"), message(4)]
    assert run(messages, Pauses())["not_sent"] == 1
    assert topic.held == [*messages[:2], messages[3]]
