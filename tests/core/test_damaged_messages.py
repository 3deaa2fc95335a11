"""One message that crashes the reader would stall its partition for ever."""

import copy
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from assay.errors import InputError
from assay.formats.events import Deletion, Post
from assay.formats.messages import read_events, separate
from assay.limits import MAX_ID_CHARS
from tests.messages import EVERY_FORMAT

AWKWARD = [
    *(None, True, 0, -1, 2**63, 10**400, 1e308, float("nan"), [], {}, [[]], [None], [{}]),
    *("", " ", "null", "\ud83d", "\0", "9" * 9_000, "<![x", "</div></html>&#" + "9" * 5_000),
    *("0001-01-01T00:00:00+23:59", "Fri Feb 30 25:00:00 +0000 0000", "1 May 99 0:0 +9999", ", ,"),
]
STRAY_BYTES = [b"", b"\xff", b"\xed\xa0\x80", b"\0", b"\n", b'"', b"[" * 5_000, b"9" * 5_000]


def places(value):
    """Each container in a message, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def outcome(raw):
    try:
        return list(read_events(raw))
    except InputError as error:
        return str(error).encode()


def check(raw):
    """The items in a message, once all that a stream relies on is seen to hold."""
    events = outcome(raw)
    assert events
    if isinstance(events, bytes):
        assert separate(raw) == [raw]
        return []
    assert [event for part in separate(raw) for event in read_events(part)] == events
    keys = [event.key for event in events if isinstance(event, Deletion)]
    assert all(key.encode() and len(key) <= MAX_ID_CHARS for key in keys)
    return [event.item for event in events if isinstance(event, Post)]


def test_any_one_value_may_be_wrong(scorer):
    items = set()
    for message in copy.deepcopy(EVERY_FORMAT):
        for container, key in list(places(message)):
            sound = container[key]
            for container[key] in AWKWARD:
                items.update(check(json.dumps(message).encode()))
            container[key] = sound
    assert all(v.label == "unscored" or 0 <= v.score <= 1 for v in scorer.score(list(items)))


@settings(max_examples=500)
@given(st.sampled_from(EVERY_FORMAT), st.randoms(use_true_random=False), st.text(max_size=20))
def test_values_may_be_lost_swapped_or_taken_from_another_format(message, random, text):
    message = json.loads(json.dumps(message))
    for _ in range(random.randint(1, 4)):
        container, key = random.choice([*places(message)] or [([0], 0)])
        other, name = random.choice([*places(random.choice(EVERY_FORMAT))])
        value = copy.deepcopy(random.choice([other[name], text, random.choice(AWKWARD)]))
        if random.random() < 0.3:
            del container[key]
        else:
            container[random.choice([key, name]) if isinstance(container, dict) else key] = value
    assert all(isinstance(item.text, str) for item in check(json.dumps(message).encode()))


@settings(max_examples=500)
@given(
    st.sampled_from(EVERY_FORMAT),
    st.sampled_from([b"", b"data: ", b"event: update\ndata: ", b"event: delete\ndata: "]),
    st.sampled_from(STRAY_BYTES) | st.binary(max_size=4),
    st.randoms(use_true_random=False),
)
def test_any_bytes_may_be_wrong(message, start, stray, random):
    raw = start + json.dumps(message).encode()
    at = random.randrange(len(raw))
    items = check(raw[:at] + stray + raw[at + random.choice([0, 1, len(raw)]) :])
    assert all(item.text.encode().decode() == item.text for item in items)
