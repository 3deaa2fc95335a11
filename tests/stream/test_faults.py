import itertools
import json
import threading
from contextlib import contextmanager

import pytest
from kafka.admin import MemberToRemove

from assay.errors import DeviceError
from assay_stream.broker import Broker
from assay_stream.desk import Desk
from assay_stream.job import Settings, Worker
from assay_stream.reports import Failed
from assay_stream.stopping import Stop
from benchmarks.stream.faults import Drill
from tests.programs import wait_until
from tests.samples import message
from tests.topics import Topics


def test_each_message_is_found_once_after_kills_a_pause_and_a_restart_of_the_broker(broker):
    tweets = (
        json.dumps({"data": {"id": str(n), "text": f"The number {n} bus is late"}}).encode()
        for n in itertools.count()
    )
    faults = [Drill.kill, Drill.kill_in_transaction, Drill.pause_in_transaction]
    faults += [Drill.restart_broker, Drill.kill_job]
    found = Drill(broker, ["--session-timeout", "3"], seed=0).run(tweets, 60_000, faults)
    assert (found.missing, found.repeated, found.strange) == (0, 0, 0)
    assert found.good + found.bad == 60_000
    assert found.bad > 500
    assert found.retries > 0


class Interrupted:
    """A scorer that calls each of `interruptions` in turn, one before each batch."""

    def __init__(self, scorer, *interruptions):
        self._scorer, self._interruptions = scorer, iter(interruptions)

    def __getattr__(self, name):
        return getattr(self._scorer, name)

    def score(self, items):
        next(self._interruptions, lambda: None)()
        return self._scorer.score(items)


@contextmanager
def working(topics, scorer, name="first"):
    """A worker in a thread. It gives the list of its reports."""
    names = topics.input, topics.output, topics.dead, topics.group
    settings, reports, stop = Settings(Broker(topics.servers), *names, True, 3), [], Stop()
    worker = Worker(f"{topics.group}-{name}", Desk(scorer, None), settings, reports.append, stop)
    thread = threading.Thread(target=worker.run)
    thread.start()
    try:
        yield reports
    finally:
        stop.is_requested = True
        thread.join()


def test_a_failure_of_the_model_or_the_gpu_is_retried_and_blames_no_message(kafka, scorer, caplog):
    errors = [RuntimeError("out of memory"), DeviceError("the GPU is full. Use --device cpu")]

    def fail():
        raise errors.pop()

    topics = Topics(kafka)
    topics.send([message("a"), b"bad", message("b")])
    with working(topics, Interrupted(scorer, fail, fail)) as reports:
        topics.verdicts(2)
    assert [verdict["id"] for verdict in topics.verdicts()] == ["a", "b"]
    assert [letter.value for letter in topics.read(topics.dead)] == [b"bad"]
    assert reports.count(Failed("model")) == 2
    assert "Use --device cpu" in caplog.text


@pytest.mark.parametrize("learns_of_it", [False, True])
def test_a_worker_that_the_group_dropped_cannot_commit_its_batch(kafka, scorer, learns_of_it):
    """Once a heartbeat has told it, its consumer has no generation for the broker to refuse."""
    topics = Topics(kafka)
    topics.send([message("once")])

    def drop():
        with topics.admin() as admin:
            (member,) = admin.describe_groups([topics.group])[topics.group]["members"]
            admin.remove_group_members(topics.group, [MemberToRemove(member["member_id"])])
        if learns_of_it:
            with working(topics, scorer, "second"):
                wait_until(topics.committed)
                threading.Event().wait(1)

    with working(topics, Interrupted(scorer, drop)) as reports:
        wait_until(lambda: Failed("broker") in reports and topics.committed())
    assert [verdict["id"] for verdict in topics.verdicts()] == ["once"]
    assert len(topics.read(topics.output, isolation="read_uncommitted")) == 2


def test_a_verdict_that_the_broker_refuses_is_retried_until_it_is_taken(kafka, scorer):
    topics = Topics(kafka, limits={"out": 100})
    topics.send([message("kept")])
    with working(topics, scorer) as reports:
        wait_until(lambda: Failed("broker") in reports)
        assert topics.committed() == 0
        topics.set_limit(topics.output, 10_000)
        assert topics.verdicts(1)[0]["id"] == "kept"
    assert topics.read(topics.dead) == []
