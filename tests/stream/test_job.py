import gzip
import json
import random
from contextlib import closing

import pytest
from kafka import KafkaAdminClient

from local_broker import free_port
from tests.programs import assay
from tests.samples import POST, TWEET
from tests.topics import Topics


def message(item_id):
    return json.dumps({"id": item_id, "text": "a post"}).encode()


def test_every_pheme_tweet_gets_a_verdict_with_the_author_experts(kafka, data):
    lines = gzip.decompress((data / "wire/v1_pheme.jsonl.gz").read_bytes()).splitlines()
    topics = Topics(kafka, partitions=3)
    topics.send(lines)
    with topics.job():
        topics.verdicts(6_232)
    verdicts = topics.verdicts()
    assert sorted(v["id"] for v in verdicts) == sorted(json.loads(x)["id_str"] for x in lines)
    assert len(verdicts) == 6_232
    assert all(None not in (v["experts"]["social"], v["experts"]["profile"]) for v in verdicts)
    assert topics.read(topics.dead) == []


def test_a_bad_message_is_kept_whole_with_its_cause_and_costs_no_other(kafka):
    topics = Topics(kafka)
    bad = [b"\xff not json", b'{"text": "a", "author": {"followers": -1}}']
    silent = [b'{"limit": {"track": 1}}', b"\r\n", None]
    good = [json.dumps(POST).encode(), json.dumps(TWEET).encode(), message(None)]
    topics.send([good[0], *bad, *silent, *good[1:]], key=b"k", headers=[("trace", b"t")])
    with topics.job():
        records = topics.read(topics.output, 3)
    assert [record.key for record in records] == [b"17", b"17", f"{topics.input}:0:7".encode()]
    letters = topics.read(topics.dead)
    assert [(letter.key, letter.value) for letter in letters] == [(b"k", value) for value in bad]
    headers = dict(letters[1].headers)
    assert headers["assay.error"].startswith(b"author.followers: ")
    assert (headers["assay.origin"], headers["trace"]) == (f"{topics.input}:0:2".encode(), b"t")
    assert topics.committed() == 8


def test_a_restarted_job_goes_on_where_it_stopped_whatever_the_codec(kafka):
    topics = Topics(kafka)
    topics.send([message("plain")])
    with topics.job():
        topics.verdicts(1)
    codecs = ["gzip", "snappy", "lz4", "zstd"]
    for codec in codecs:
        # A producer leaves a batch as it is unless compression makes it smaller.
        topics.send([message(codec) + b" " * 500], compression=codec)
    with topics.job():
        topics.verdicts(5)
    assert [verdict["id"] for verdict in topics.verdicts()] == ["plain", *codecs]


def test_a_message_too_large_for_the_dead_letter_topic_does_not_stall_the_job(kafka):
    topics = Topics(kafka, dead_letter_config={"max.message.bytes": "2000"})
    topics.send([b"small", random.Random(0).randbytes(50_000), message("after")])
    with topics.job():
        assert topics.verdicts(1)[0]["id"] == "after"
    letters = {dict(r.headers)["assay.origin"][-1:]: r for r in topics.read(topics.dead)}
    assert (letters[b"0"].value, letters[b"1"].value) == (b"small", b"")
    assert dict(letters[b"1"].headers)["assay.truncated"] == b"true"
    assert topics.committed() == 3


def test_offsets_are_not_committed_when_the_broker_refuses_a_verdict(kafka):
    topics = Topics(kafka)
    with closing(KafkaAdminClient(bootstrap_servers=kafka)) as admin:
        strict = {f"{topics.output}-strict": {"configs": {"max.message.bytes": "80"}}}
        admin.create_topics(strict, wait_for_metadata=True)
    topics.send([message("kept")])
    result = assay("stream", *topics.options, "--output", *strict, timeout=120)
    assert (result.returncode, topics.committed()) == (1, None)
    assert "Nothing is lost" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [([], "cannot reach Kafka at 127.0.0.1"), (["--output", "posts"], "three different topics")],
)
def test_a_job_that_cannot_start_says_why(options, message):
    result = assay("stream", "--bootstrap-servers", f"127.0.0.1:{free_port()}", *options)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr
