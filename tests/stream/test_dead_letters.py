import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.errors import InputError
from assay.limits import MAX_MESSAGE_BYTES
from assay_stream.dead_letters import Packer, Unpacker
from assay_stream.pipeline import Incoming
from assay_stream.sending import Outgoing
from assay_stream.writer import OversizeError
from tests.programs import json_lines, wait_until
from tests.samples import message
from tests.topics import Topics

NOISE = random.Random(0).randbytes(1_500_000)


def as_sent(records):
    return [(record.key, record.value, record.headers) for record in records]


def test_a_bad_message_is_kept_whole_with_its_cause_and_costs_no_other(kafka):
    topics = Topics(kafka, limits={"in": 32 << 20})
    too_large = message("large", "word " * (MAX_MESSAGE_BYTES // 5))
    bad = [b"\xff not json", b'{"text": "a", "author": {"followers": -1}}', too_large]
    topics.send([message("a"), *bad, message("b")], key=b"k", headers=[("trace", b"t")])
    with topics.job():
        assert [verdict["id"] for verdict in topics.verdicts(2)] == ["a", "b"]
    letters = topics.read(topics.dead)
    assert [(letter.key, letter.value) for letter in letters] == [(b"k", value) for value in bad]
    headers = dict(letters[1].headers)
    assert headers["assay.error"].startswith(b"author.followers: ")
    assert (headers["assay.origin"], headers["trace"]) == (f"{topics.input}:0:2".encode(), b"t")
    assert dict(letters[2].headers)["assay.error"].startswith(b"larger than 16 MB")


@pytest.mark.parametrize("delivery", ["exactly-once", "at-least-once"])
def test_what_the_dead_letter_topic_refuses_is_kept_in_parts_and_replayed_whole(kafka, delivery):
    topics = Topics(kafka, limits={"in": 4 << 20, "dead": 300_000})
    topics.send([NOISE], key=b"k", headers=[("trace", b"t")])
    topics.send([b"?"], key=NOISE[:400_000])
    topics.send([message("after")])
    with topics.job("--delivery", delivery):
        wait_until(lambda: topics.committed() == 3)
    assert {verdict["id"] for verdict in topics.verdicts()} == {"after"}
    assert all("assay.part" in dict(letter.headers) for letter in topics.read(topics.dead))
    assert topics.replay("--delivery", delivery).returncode == 0
    first, second, _, *replayed = as_sent(topics.read(topics.input))
    assert first in replayed
    assert second in replayed
    assert delivery == "at-least-once" or replayed == [first, second]


def test_a_letter_is_replayed_once_and_one_that_fails_again_waits_for_the_next_run(kafka):
    topics = Topics(kafka)
    topics.send([b"bad"], headers=[("trace", b"t")])
    with topics.job():
        topics.read(topics.dead, 1)
        assert json_lines(topics.replay().stderr)[-1]["replayed"] == 1
        letters = topics.read(topics.dead, 2)
    assert [name for name, _ in letters[1].headers] == ["trace", "assay.error", "assay.origin"]
    runs = topics.replay(), topics.replay(), topics.replay("--again")
    assert [json_lines(run.stderr)[-1]["replayed"] for run in runs] == [1, 0, 2]
    assert as_sent(topics.read(topics.input)) == [(None, b"bad", [("trace", b"t")])] * 5


def test_a_letter_that_the_input_now_refuses_is_named_and_holds_no_other_back(kafka):
    topics = Topics(kafka)
    topics.send([NOISE[:50_000], b"small"])
    with topics.job():
        topics.read(topics.dead, 2)
    topics.set_limit(topics.input, 10_000)
    result = topics.replay()
    assert result.returncode == 1
    assert f"{topics.dead}:0:0 is not replayed" in result.stderr
    assert [record.value for record in topics.read(topics.input)][2:] == [b"small"]


def letters_of(messages, refused_bytes):
    packer = Packer("dead", [(one, "bad") for one in messages])
    packer.shrink(OversizeError(Outgoing("dead", bytes(refused_bytes), None, [])))
    return [Incoming("", record.value, record.key, record.headers) for record in packer.records()]


blobs = st.builds(lambda piece, times: piece * times, st.binary(max_size=9), st.integers(0, 900))


@given(
    st.lists(st.tuples(blobs, st.none() | blobs, st.lists(st.tuples(st.text(max_size=5), blobs)))),
    st.integers(1024, 9000),
)
def test_any_messages_come_back_as_they_were_whatever_the_size_of_the_parts(originals, refused):
    messages = [Incoming(f"in:0:{n}", *original) for n, original in enumerate(originals)]
    found = filter(None, map(Unpacker("in").message, letters_of(messages, refused)))
    assert [(one.value, one.key, one.headers) for one in found] == originals


def test_a_letter_whose_first_part_has_expired_is_an_error():
    _, *middle, last = letters_of([Incoming("in:0:0", NOISE[:5000])], 2000)
    unpacker = Unpacker("in")
    assert not any(map(unpacker.message, middle))
    with pytest.raises(InputError, match="parts are gone"):
        unpacker.message(last)
