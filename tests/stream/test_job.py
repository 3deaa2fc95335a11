import gzip
import json
import subprocess
from collections import Counter
from contextlib import closing

import pytest
from kafka import KafkaProducer

from local_broker import free_port
from tests.programs import assay, json_lines, wait_until
from tests.samples import POST, TWEET, message
from tests.topics import Topics


def test_every_pheme_tweet_gets_a_verdict_with_the_author_experts(kafka, data):
    lines = gzip.decompress((data / "wire/v1_pheme.jsonl.gz").read_bytes()).splitlines()
    topics = Topics(kafka, partitions=3)
    topics.send(lines)
    with topics.job():
        topics.verdicts(6_232)
    verdicts = topics.verdicts()
    assert sorted(v["id"] for v in verdicts) == sorted(json.loads(x)["id_str"] for x in lines)
    assert all(None not in (v["experts"]["social"], v["experts"]["profile"]) for v in verdicts)
    assert topics.read(topics.dead) == []


@pytest.mark.parametrize("delivery", ["exactly-once", "at-least-once"])
def test_each_kind_of_message_gives_its_record_in_order(kafka, delivery):
    topics = Topics(kafka)
    deletion = {"delete": {"status": {"id_str": "17", "user_id_str": "9"}}}
    page = {"data": [{"id": "5", "text": "one post"}, {"id": "6", "text": "another"}], "meta": {}}
    silent = [b'{"limit": {"track": 1}}', b"\r\n", b"", None]
    topics.send([json.dumps(m).encode() for m in (POST, TWEET, deletion, page)])
    topics.send([*silent, b"not json", message(None)], key=b"17")
    topics.send([None], key=b"item:17")
    with topics.job("--delivery", delivery):
        topics.read(topics.output, 7)
    found = [
        (r.key.decode(), r.value and json.loads(r.value)["id"], r.value is None, *r.headers)
        for r in topics.read(topics.output)
    ]
    at = [("assay.origin", f"{topics.input}:0:{offset}".encode()) for offset in range(11)]
    assert found == [
        ("item:17", "17", False, at[0]),
        ("x:17", "17", False, at[1]),
        ("x:17", None, True, at[2]),
        ("x:5", "5", False, at[3]),
        ("x:6", "6", False, at[3]),
        (f"{topics.input}:0:9", None, False, at[9]),
        ("item:17", None, True, at[10]),
    ]
    assert [letter.value for letter in topics.read(topics.dead)] == [b"not json"]
    assert topics.committed() == 11


def test_a_restarted_job_goes_on_where_it_stopped_whatever_the_codec(kafka):
    topics = Topics(kafka)
    topics.send([message("plain")])
    with topics.job():
        topics.verdicts(1)
    codecs = ["gzip", "snappy", "lz4", "zstd"]
    for codec in codecs:
        # A producer leaves a batch as it is unless compression makes it smaller.
        topics.send([message(codec) + b" " * 500], compression=codec)
    with topics.job("--compression", "zstd"):
        topics.verdicts(5)
    assert [verdict["id"] for verdict in topics.verdicts()] == ["plain", *codecs]


def test_a_post_whose_transaction_was_aborted_gets_no_verdict(kafka):
    topics = Topics(kafka)
    with closing(KafkaProducer(bootstrap_servers=kafka, transactional_id=topics.group)) as producer:
        producer.init_transactions()
        for name, end in {
            "no": producer.abort_transaction,
            "yes": producer.commit_transaction,
        }.items():
            producer.begin_transaction()
            producer.send(topics.input, message(name)).get()
            end()
    with topics.job():
        topics.verdicts(1)
    assert [verdict["id"] for verdict in topics.verdicts()] == ["yes"]


def test_sigterm_in_a_backlog_commits_whole_batches_and_leaves_the_rest(kafka):
    topics = Topics(kafka)
    topics.send(message(number) for number in range(40_000))
    with topics.job(stderr=subprocess.PIPE, text=True) as job:
        wait_until(topics.committed)
        job.terminate()
        stopped = json_lines(job.stderr.read())[-1]
    done = topics.committed()
    assert [verdict["id"] for verdict in topics.verdicts()] == [str(n) for n in range(done)]
    assert (stopped["event"], stopped["verdicts"]) == ("stopped", done)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--bootstrap-servers", f"127.0.0.1:{free_port()}"], "cannot reach Kafka at 127.0.0.1"),
        (["--input", "pots"], "the topic pots does not exist"),
        (["--input", "pots", "--workers", "2"], "the topic pots does not exist"),
        (["--output", "absent"], "cannot write to the topic absent (it does not exist)"),
        (["--output", "no spaces"], "cannot write to the topic no spaces"),
        (["--output", "same", "--input", "same"], "three different topics"),
        (["--group", ""], "--group cannot be empty"),
        (["--session-timeout", "1"], "--session-timeout"),
    ],
)
def test_a_job_that_cannot_start_says_why(kafka, options, cause):
    result = assay("stream", *Topics(kafka).options, *options, timeout=60)
    last = json_lines(result.stderr)[-1]
    assert (result.returncode, last["level"]) == (1, "error")
    assert cause in last["message"]


def test_pages_are_committed_a_few_at_a_time_and_each_whole(kafka):
    topics = Topics(kafka)
    pages = [[{"id": f"{page}.{n}", "text": "a"} for n in range(900)] for page in range(12)]
    topics.send(json.dumps(page).encode() for page in pages)
    with topics.job():
        wait_until(lambda: topics.committed() == 12)
    records = topics.read(topics.output)
    assert [json.loads(r.value)["id"] for r in records] == [p["id"] for page in pages for p in page]
    # A transaction's marker takes an offset.
    sizes = Counter(record.offset - number for number, record in enumerate(records)).values()
    assert set(sizes) <= {900, 1800, 2700}


def test_a_header_whose_name_is_not_utf8_stalls_nothing(kafka):
    class Raw(str):
        def encode(self, *_):
            return b"\xff\xfe"

    topics = Topics(kafka)
    topics.send([message("odd"), b"bad"], headers=[(Raw("ab"), b"v")])
    with topics.job():
        assert topics.verdicts(1)[0]["id"] == "odd"
        assert topics.read(topics.dead, 1)[0].headers[0] == ("\ufffd\ufffd", b"v")


def test_a_compacted_dead_letter_topic_is_refused(kafka):
    topics = Topics(kafka)
    topics.configure(topics.dead, {"cleanup.policy": "compact"})
    assert "is compacted" in assay("stream", *topics.options, timeout=60).stderr


def test_a_partition_that_is_added_is_read(kafka):
    topics = Topics(kafka)
    topics.send([message("first")])
    with topics.job(), topics.admin() as admin:
        topics.verdicts(1)
        admin.create_partitions({topics.input: 2})
        with closing(topics.producer()) as producer:
            wait_until(lambda: len(admin.describe_topics([topics.input])[0]["partitions"]) == 2)
            producer.send(topics.input, message("second"), partition=1).get()
        assert topics.verdicts(2)[1]["id"] == "second"
