import json
import subprocess
from contextlib import closing

from assay_store import decisions, intake, queue
from assay_store.database import Database
from assay_store.records import Filter
from local_broker import free_port
from tests.bundles import model_of, write_bundle
from tests.cases import ANN, distinct_text, sighting, stored
from tests.programs import assay, get, json_lines, wait_for_port, wait_until
from tests.samples import POST, TWEET, message
from tests.topics import Topics

RETWEET = {"id_str": "18", "text": "RT", "user": {}, "retweeted_status": TWEET}
DELETION = {"delete": {"status": {"id_str": "17"}}}


def encoded(*messages):
    return [json.dumps(one).encode() for one in messages]


def open_cases(database):
    return [(case.excerpt, case.copies) for case in queue.page(database, Filter()).cases]


def test_flags_are_stored_once_and_a_deletion_holds_against_a_replay(kafka, database, database_url):
    topics = Topics(kafka, partitions=2)
    topics.send([*encoded(TWEET, RETWEET), message("calm", "The library opens later from March")])
    with topics.job("--db", database_url, "--workers", 2):
        wait_until(lambda: topics.committed() == 3)
    assert open_cases(database) == [(POST["text"], 2)]

    with topics.job("--db", database_url, "--group", f"{topics.group}-again"):
        topics.verdicts(6)
        assert open_cases(database) == [(POST["text"], 2)]
        topics.send(encoded(DELETION))
        topics.read(topics.output, 7)
        assert open_cases(database) == []
        topics.send(encoded(TWEET, RETWEET))
        topics.read(topics.output, 9)
    assert open_cases(database) == []


def test_the_job_pauses_and_alerts_while_the_database_is_down(kafka, postgres):
    topics, url, port = Topics(kafka), postgres.new_database(), free_port()
    with topics.job("--db", url, "--metrics-port", port, stderr=subprocess.PIPE, text=True) as job:
        wait_for_port(port, job, 60)
        wait_until(lambda: get(f"http://127.0.0.1:{port}/readyz")[0] == 200)
        postgres.stop()
        try:
            topics.send(encoded(TWEET))
            retry = next(
                line for line in map(json.loads, job.stderr) if line.get("event") == "retry"
            )
            assert (retry["cause"], topics.committed()) == ("database", 0)
        finally:
            postgres.start()
        assert topics.verdicts(1)[0]["label"] == "flagged"
        job.terminate()
        assert POST["text"] not in job.stderr.read()
    with closing(Database.open(url)) as database:
        assert open_cases(database) == [(POST["text"], 1)]
    assert topics.read(topics.dead) == []


def test_decisions_are_published_once_by_two_jobs_with_ids_and_no_text(kafka, sqlite):
    topics, published = Topics(kafka, partitions=2), Topics(kafka)
    case = stored(sqlite, key="x:17", platform="x")
    stored(sqlite, key="item:claimed", source="report")
    decisions.decide(sqlite, ANN, stored(sqlite, source="example"), "satire")
    made = decisions.decide(sqlite, ANN, case, "misinformation", note="garlic again")
    others = intake.store(sqlite, [sighting(distinct_text(n)) for n in range(250)])
    with topics.job("--decisions", published.input), topics.job("--decisions", published.input):
        published.read(published.input, 1)
        decisions.undo(sqlite, ANN, made.batch)
        decisions.decide_all(sqlite, ANN, others, "not_misinformation")
        published.read(published.input, 252)
    records = published.read(published.input)
    first, undone, *rest = notices = [json.loads(record.value) for record in records]
    assert records[0].key == f"case:{case}".encode()
    assert (
        first.items() >= {"who": "ann", "standing": "misinformation", "model": "test-0000"}.items()
    )
    assert first["posts"] == undone["posts"] == [{"platform": "x", "id": "17"}]
    assert (undone["action"], undone["decision"], undone["standing"]) == ("undo", made.id, None)
    assert [notice["case_id"] for notice in rest] == others
    assert "garlic" not in json.dumps(notices).lower()


def test_a_file_fills_the_queue_and_gets_the_decisions_unless_the_store_is_off(sqlite):
    def verdict(*options):
        return json_lines(assay("stream", "--from", "-", *options, stdin=json.dumps(TWEET)).stdout)[
            0
        ]

    assert (verdict("--no-store")["label"], open_cases(sqlite)) == ("flagged", [])
    assert (verdict()["label"], open_cases(sqlite)) == ("flagged", [(POST["text"], 1)])
    decisions.decide(sqlite, ANN, 1, "satire")
    ruled = verdict()
    assert (ruled["label"], ruled["reasons"][0]["type"], ruled["evidence"]) == (
        "clear",
        "moderator",
        "1",
    )


def test_every_worker_takes_up_a_promotion_and_its_rollback_without_losing_a_post(
    kafka, scorer, tmp_path
):
    topics, sent = Topics(kafka, partitions=2), []
    promoted = model_of(write_bundle(tmp_path / "next", "next"))
    assert assay("models", "register", tmp_path / "next").returncode == 0

    def models_now():
        sent.extend(fresh := [f"{len(sent)}-{partition}" for partition in range(2)])
        topics.send(message(name, "The bus is late") for name in fresh)
        return {v["model"] for v in topics.verdicts(len(sent)) if v["id"] in fresh}

    with topics.job("--workers", 2):
        wait_until(lambda: topics.members() == 2)
        assert models_now() == {scorer.model}
        assert assay("models", "promote", promoted).returncode == 0
        wait_until(lambda: models_now() == {promoted})
        assert assay("models", "rollback").returncode == 0
        wait_until(lambda: models_now() == {scorer.model})
    assert sorted(verdict["id"] for verdict in topics.verdicts()) == sorted(sent)
