import json
import subprocess

from hypothesis import given
from hypothesis import strategies as st

from assay_stream.pipeline import Incoming, process
from tests.programs import assay, json_lines, running
from tests.samples import POST, TWEET, message

DELETION = {"delete": {"status": {"id_str": "17", "user_id_str": "9"}}}
LINES = [json.dumps(POST), json.dumps(TWEET), "{broken", json.dumps(DELETION), '{"text": "a post"}']


def test_a_file_gives_the_verdicts_of_assay_score_and_names_its_bad_line(tmp_path):
    (path := tmp_path / "posts.jsonl").write_text("\n".join(LINES))
    result = assay("stream", "--from", path)
    assert json_lines(result.stdout) == json_lines(assay("score", path).stdout)
    *_, letter, totals = json_lines(result.stderr)
    assert (result.returncode, letter["origin"]) == (1, f"{path}, line 3")
    assert totals.items() >= {"verdicts": 3, "deletions": 1, "dead_letters": 1}.items()


def test_keys_show_what_the_output_topic_would_hold():
    result = assay("stream", "--from", "-", "--keys", stdin="\n".join(LINES))
    found = [(line["key"], line["verdict"] is None) for line in json_lines(result.stdout)]
    assert found == [
        ("item:17", False),
        ("x:17", False),
        ("x:17", True),
        ("standard input, line 5", False),
    ]


def test_a_pipe_that_stays_open_gets_each_verdict_at_once_and_can_be_stopped():
    with running("stream", "--from", "-", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
        for name in ("a", "b"):
            job.stdin.write(message(name) + b"\n")
            job.stdin.flush()
            assert json.loads(job.stdout.readline())["id"] == name
        job.terminate()
        job.wait()


def test_a_missing_file_and_a_missing_source_are_named():
    assert "No such file" in assay("stream", "--from", "absent.jsonl").stderr
    assert "--bootstrap-servers" in assay("stream").stderr


@given(
    st.lists(
        st.none() | st.binary() | st.sampled_from([line.encode() for line in LINES]), min_size=1
    )
)
def test_every_message_is_accounted_for_once_and_in_order(scorer, values):
    [outcome] = process(scorer.score, [Incoming(str(n), value) for n, value in enumerate(values)])
    results = [int(result.origin) for result in outcome.results]
    letters = [int(letter.origin) for letter, _ in outcome.dead_letters]
    assert results == sorted(results)
    assert len({*results, *letters}) + outcome.skipped.total() == len(values)
    assert not any("fault in Assay" in error for _, error in outcome.dead_letters)
