import json
import subprocess
import time
from contextlib import closing

import pytest
from kafka import KafkaAdminClient

from assay import AssayError
from assay_stream.feeds.bluesky import websocket
from assay_stream.feeds.bluesky.cursor import REWIND_US, Cursor, digest_of
from assay_stream.feeds.bluesky.stream import Jetstream as Subscription
from assay_stream.feeds.endpoint import Endpoint
from assay_stream.feeds.received import Mark
from assay_stream.feeds.reconnecting import reconnecting
from tests.platforms import (
    CLOSE,
    DROP,
    POSTS,
    START_US,
    Jetstream,
    Pauses,
    feed,
    feeding,
    refusal,
    skeet,
    values,
)
from tests.programs import ASSAY, wait_until
from tests.topics import Topics

SECOND = 1_000_000


def stream(jetstream, pauses, since=None, stall=30):
    endpoint = Endpoint.of(jetstream.url, ("ws",), "/subscribe")
    return reconnecting(Subscription(endpoint, Cursor(since), stall), pauses)


def saved_cursor(topics):
    group = f"{topics.group}-bluesky"
    with closing(KafkaAdminClient(bootstrap_servers=topics.servers)) as admin:
        offsets = admin.list_group_offsets(group)[group]
    return next((json.loads(offset.metadata)["cursor"] for offset in offsets.values()), None)


def test_the_samples_posts_arrive_once_each_though_its_times_are_out_of_order(kafka, data):
    lines = (data / "wire/bluesky_jetstream_2026.jsonl").read_bytes().splitlines()
    posts = [
        line for line in lines if json.loads(line).get("commit", {}).get("collection") == POSTS
    ]
    topics, scripts = Topics(kafka), ([*lines[:2], DROP], [*lines[:70], CLOSE], lines)
    with Jetstream(*scripts) as jetstream, feeding("bluesky", topics, "--url", jetstream.url):
        topics.read(topics.input, len(posts))
    events = map(json.loads, posts)
    keys = [f"bluesky:at://{e['did']}/{POSTS}/{e['commit']['rkey']}".encode() for e in events]
    found = [(record.key, record.value) for record in topics.read(topics.input)]
    assert found == list(zip(keys, posts, strict=True))
    assert jetstream.requests[0].query["wantedCollections"] == POSTS


def test_after_sigkill_or_sigterm_it_resumes_and_deletions_land_behind_their_posts(kafka):
    topics = Topics(kafka, partitions=4)
    posts = [skeet(n, n * SECOND) for n in range(12)]
    deletions = [skeet(n, (12 + n) * SECOND, text=None) for n in range(12)]
    events = [*posts, *deletions]
    with Jetstream(posts, events[:18], events) as jetstream:
        options = ["--url", jetstream.url, "--group", topics.group]
        broker = ["--bootstrap-servers", kafka, "--input", topics.input]
        with subprocess.Popen([*ASSAY, "feed", "bluesky", *broker, *options]) as process:
            try:
                wait_until(lambda: jetstream.requests)
                wait_until(lambda: saved_cursor(topics) == START_US + 11 * SECOND - REWIND_US)
            finally:
                process.kill()
        for count in (18, 24):
            with feeding("bluesky", topics, *options) as log:
                topics.read(topics.input, count)
        assert (log[-1]["posts"], log[-1]["deletions"]) == (0, 6)
        with feeding("bluesky", topics, *options, "--cursor", "2026-07-04T14:38:08"):
            wait_until(lambda: len(jetstream.requests) == 4)
    rewound = [START_US + seconds * SECOND - REWIND_US for seconds in (11, 17)]
    assert jetstream.cursors == [None, *rewound, START_US]
    partitions = {}
    for record in topics.read(topics.input):
        partitions.setdefault((record.partition, record.key), []).append(record.value)
    assert sorted(partitions.values()) == sorted(map(list, zip(posts, deletions, strict=True)))
    assert len({partition for partition, _ in partitions}) > 1


def test_a_cursor_in_the_future_is_refused(kafka):
    with Jetstream() as jetstream:
        result = feed("bluesky", Topics(kafka), "--url", jetstream.url, "--cursor", "2999-01-01")
    assert (result.returncode, jetstream.requests) == (2, [])


def test_the_current_endpoint_gets_its_own_parameters_and_resumes_by_time():
    events = [skeet(n, n * SECOND + 7, is_current=True) for n in range(8)]
    slow = b'{"$type": "error", "error": "ConsumerTooSlow", "message": "reconnect"}'
    path = "/xrpc/network.bsky.jetstream.subscribeEvents"
    with Jetstream([*events[:6], slow, CLOSE], [*events, DROP], path=path) as jetstream:
        assert values(stream(jetstream, Pauses(2))) == [*events[:6], slow, *events[6:]]
    assert dict(jetstream.requests[1].query) == {
        "collections": POSTS,
        "kinds": "commit",
        "maxMessageSizeBytes": str(websocket.FRAME_BYTES),
        "cursor": str(START_US + 5 * SECOND + 7 - REWIND_US),
    }


def test_a_late_event_and_one_that_cannot_be_read_come_once():
    events = [skeet("a", 900), b"\xffnot json", skeet("late", 100), skeet("b", 900)]
    with Jetstream([*events[:2], DROP], [*events, DROP]) as jetstream:
        assert values(stream(jetstream, Pauses(2))) == events


def test_failures_double_the_pause_until_an_event_is_new():
    event = skeet("a", 0)
    scripts = refusal(503), refusal(429), [DROP], [event, DROP], [event, DROP]
    with Jetstream(*scripts) as jetstream:
        values(stream(jetstream, pauses := Pauses(5)))
    *growing, at_once, afresh = pauses.seconds
    assert (growing, afresh, websocket.PAUSES(1_000_000)) == ([0.25, 0.5, 1], 0.25, 30)
    assert at_once <= 0.25


def test_a_silent_connection_is_replaced():
    events = [skeet("a", 0), skeet("b", 1)]
    with Jetstream(events[:1], [*events, DROP]) as jetstream:
        assert values(stream(jetstream, Pauses(2), stall=0.5)) == events


def test_a_frame_past_the_limit_is_stepped_over(monkeypatch):
    monkeypatch.setattr(websocket, "FRAME_BYTES", 1_000)
    events = [skeet("a", 0), skeet("huge", 1, "a" * 2_000), skeet("b", 2 * SECOND)]
    with Jetstream(*([*events, DROP] for _ in range(6))) as jetstream:
        assert values(stream(jetstream, Pauses(6))) == [events[0], events[2]]


def test_events_that_jetstream_no_longer_holds_are_warned_of(monkeypatch):
    warnings = []
    monkeypatch.setattr(
        "assay_stream.feeds.bluesky.stream.log.warning", lambda *_, extra: warnings.append(extra)
    )
    with Jetstream([skeet("a", 500 * SECOND), skeet("b", 501 * SECOND), DROP]) as jetstream:
        values(stream(jetstream, Pauses(1), since=START_US))
    assert warnings == [{"fields": {"event": "gap", "seconds": 500}}]


def test_a_refusal_or_a_wrong_address_at_the_start_is_named():
    with Jetstream(refusal(400)) as jetstream, pytest.raises(AssayError, match="answered 400"):
        values(stream(jetstream, Pauses()))
    with pytest.raises(AssayError, match="cannot reach Jetstream"):
        values(stream(jetstream, Pauses()))


def test_a_saved_cursor_fits_an_offset_and_repeats_only_an_unbroken_tail():
    cursor, marks = Cursor(), [Mark(START_US + n, digest_of(b"%d" % n)) for n in range(2_000)]
    for mark in marks:
        cursor.advance(mark)
    assert len(cursor.dump()) <= 4_096
    restored = Cursor.load(cursor.dump())
    assert [restored.has_seen(mark) for mark in marks] == [True] * 480 + [False] * 1_520
    assert restored.since == cursor.since


def test_a_time_from_the_future_does_not_carry_the_cursor_past_the_present():
    cursor = Cursor()
    cursor.advance(Mark(2**62, b"digest"))
    assert cursor.since < time.time_ns() // 1000
