import json
import random
import time

import pytest

from assay.limits import MAX_MESSAGE_BYTES
from assay_stream.feeds.files import paced
from assay_stream.feeds.received import Received
from tests.platforms import Pauses, feed, values, x_post
from tests.programs import json_lines
from tests.samples import TWEET, message
from tests.secured import PASSWORDS
from tests.topics import Topics

PAGE = b'{"data": [{"id": "5", "text": "one"}, {"id": "6", "text": "two"}], "meta": {}}'


def test_files_and_standard_input_are_sent_in_order_with_their_keys(kafka, tmp_path):
    tweet, deletion = json.dumps(TWEET).encode(), b'{"delete": {"status": {"id_str": "17"}}}'
    lines = [tweet, b'{"limit": {"track": 1}}', PAGE, b"{not json}", deletion, message(None)]
    (path := tmp_path / "posts.jsonl").write_bytes(b"\n".join(lines))
    topics, table = Topics(kafka), "id,the words\n7,a row\n"
    result = feed("file", topics, path, "-", stdin=table, ASSAY_COLUMN="text=the words")
    records = topics.read(topics.input)
    assert [r.key for r in records] == [b"x:17", b"x:5", b"x:6", None, b"x:17", None, b"item:7"]
    assert [records[n].value for n in (0, 3, 4, 5)] == [tweet, *lines[3:]]
    assert json.loads(records[-1].value)["text"] == "a row"
    totals = {"posts": 5, "deletions": 1, "unreadable": 1, "notices": 1, "not_sent": 0}
    assert (result.returncode, totals.items() <= json_lines(result.stderr)[-1].items()) == (0, True)


def test_what_is_too_large_is_named_and_the_rest_is_sent_once(kafka, tmp_path):
    noise = random.Random(0).randbytes
    lines = [message(n, noise(30_000 if n in (500, 900) else 50).hex()) for n in range(1_000)]
    lines[700] = message(700, "a" * MAX_MESSAGE_BYTES)
    (path := tmp_path / "posts.jsonl").write_bytes(b"\n".join(lines))
    topics = Topics(kafka, limits={"in": 20_000})
    result = feed("file", topics, path, tmp_path / "absent.jsonl")
    sent = [line for n, line in enumerate(lines) if n not in (500, 700, 900)]
    assert [record.value for record in topics.read(topics.input)] == sent
    named = {line["origin"] for line in json_lines(result.stderr) if line["event"] == "not_sent"}
    assert named == {*(f"{path}, line {n}" for n in (501, 701, 901)), f"{tmp_path}/absent.jsonl"}
    assert result.returncode == 1


def test_a_rate_gives_each_post_a_turn_and_no_burst_follows_a_delay(monkeypatch):
    now, pauses = 0, Pauses()
    monkeypatch.setattr("assay_stream.feeds.files.time", clock := type(time)("clock"))
    clock.monotonic = lambda: now
    source = paced([[Received("", m)] for m in (PAGE, x_post(1), x_post(2))], 2, pauses)
    assert len(values(next(source) for _ in range(3))) == 3
    now = 100
    assert values(source) == [x_post(2)]
    assert pauses.seconds == pytest.approx([0.5, 1, 0.4, 0.9])


def test_a_user_who_may_not_write_is_told_so_over_tls_and_sasl(kafka, secured):
    options = ["--bootstrap-servers", secured.sasl, "--tls-ca", secured.authority]
    options += ["--sasl-username", "guest"]
    topics, password = Topics(kafka), PASSWORDS["guest"]
    result = feed("file", topics, "-", *options, stdin="text\na", ASSAY_SASL_PASSWORD=password)
    assert result.returncode == 1
    assert f"cannot write to the topic {topics.input}" in json_lines(result.stderr)[-1]["message"]
    assert password not in result.stderr
