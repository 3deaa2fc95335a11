import json
import time
from email.message import Message

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay import AssayError
from assay.formats import x_v2
from assay.limits import MAX_MESSAGE_BYTES
from assay_stream.feeds.endpoint import Endpoint
from assay_stream.feeds.reconnecting import reconnecting
from assay_stream.feeds.x import problems
from assay_stream.feeds.x.client import Client
from assay_stream.feeds.x.lines import Lines
from assay_stream.feeds.x.stream import FilteredStream
from assay_stream.secrets import Secret
from local_broker import free_port
from tests.platforms import CLOSE, DROP, TOKEN, Pauses, X, feed, feeding, refusal, values, x_post
from tests.programs import json_lines, wait_until
from tests.topics import Topics

END = b"\r\n"
DISCONNECT = b'{"errors": [{"title": "operational-disconnect", "detail": "For reasons."}]}'
CROWDED = b'{"title": "ConnectionException", "connection_issue": "TooManyConnections"}'


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("ASSAY_X_TOKEN", TOKEN)


def stream(url, pauses, *, token_file=None, stall=30, **options):
    endpoint = Endpoint.of(url, ("https", "http"), "/2/tweets/search/stream")
    client = Client(endpoint, Secret("ASSAY_X_TOKEN", token_file), stall)
    return reconnecting(FilteredStream(client, **options), pauses)


def test_the_sample_reaches_the_topic_byte_for_byte_through_a_dropped_connection(kafka, data):
    lines = (data / "wire/v2_stream_with_error.jsonl").read_bytes().splitlines()
    topics = Topics(kafka)
    first, second = [END.join(lines[:3]) + END, DROP], [END.join(lines[3:]), DROP]
    with X(first, second) as x, feeding("x", topics, "--url", x.url):
        topics.read(topics.input, len(lines))
    keys = [f"x:{json.loads(line)['data']['id']}".encode() for line in lines[:-1]]
    found = [(record.key, record.value) for record in topics.read(topics.input)]
    assert found == list(zip([*keys, None], lines, strict=True))


def test_the_command_adds_rules_asks_for_authors_and_outlasts_a_stall(kafka):
    topics, posts = Topics(kafka), [x_post(1, "private words"), x_post(2), x_post(3)]
    scripts = [posts[0] + END + END], [posts[1] + END, DISCONNECT + END, CLOSE]
    scripts += [posts[2] + END, DROP], refusal(429, title="Too Many Requests")
    rules = {"ASSAY_X_RULE": "cats\ndogs lang:en\n"}
    with (
        X(*scripts, rules=["birds", "cats"]) as x,
        feeding("x", topics, "--url", x.url, "--stall-timeout", 1, **rules) as log,
    ):
        wait_until(lambda: len(x.requests) == 4)
        assert [record.value for record in topics.read(topics.input, 3)] == posts
    assert x.changes == [{"add": [{"value": "dogs lang:en", "tag": "assay"}]}]
    assert {name: tuple(value.split(",")) for name, value in x.requests[0].query.items()} == {
        "expansions": x_v2.EXPANSIONS,
        "tweet.fields": x_v2.TWEET_FIELDS,
        "user.fields": x_v2.USER_FIELDS,
    }
    assert x.requests[0].headers["User-Agent"].startswith("assay/")
    assert (log[-1]["event"], log[-1]["posts"], log[-1]["notices"]) == ("stopped", 3, 2)
    text = json.dumps(log)
    assert "X sent nothing for 1 s" in text
    assert "operational-disconnect: For reasons" in text
    assert TOKEN not in text
    assert "private words" not in text


def test_a_wrong_token_ends_the_command_and_is_not_logged(kafka):
    with X() as x:
        result = feed("x", Topics(kafka), "--url", x.url, ASSAY_X_TOKEN="wrong-token")
    assert result.returncode == 1
    assert "401 (Unauthorized" in json_lines(result.stderr)[-1]["message"]
    assert "wrong-token" not in result.stderr


def test_each_kind_of_failure_has_its_own_pauses_until_a_connection_works():
    failures = [[DROP], [DISCONNECT, CLOSE], refusal(503), refusal(500), refusal(429)]
    failures += [[CROWDED, CLOSE], refusal(409)]
    with X(*failures, [END, DROP], refusal(503)) as x:
        values(stream(x.url, pauses := Pauses(9)))
    *growing, at_once, afresh = pauses.seconds
    assert (growing, afresh) == ([0.25, 0.5, 5, 10, 60, 120, 20], 5)
    assert at_once <= 0.25


def test_pauses_stop_growing_where_x_says():
    schedules = problems.NETWORK_PAUSES, problems.HTTP_PAUSES, problems.RATE_LIMIT_PAUSES
    assert [schedule(1_000_000) for schedule in schedules] == [16, 320, 960]


@pytest.mark.parametrize(
    ("remaining", "reset", "wait"),
    [
        ("0", "1700", 700),
        ("49", "1700", 0),
        ("0", "900", 0),
        ("0", "soon", 0),
        ("0", "99999", 3600),
    ],
)
def test_a_rate_limit_lasts_to_the_end_of_its_window_only_if_used_up(remaining, reset, wait):
    headers = Message()
    headers["X-Rate-Limit-Remaining"], headers["X-Rate-Limit-Reset"] = remaining, reset
    assert problems.asked_wait(headers, now=1000) == wait


def test_the_end_of_the_window_outranks_a_shorter_pause():
    with X(refusal(429, {"x-rate-limit-reset": str(int(time.time()) + 86_400)})) as x:
        values(stream(x.url, pauses := Pauses(1)))
    assert pauses.seconds == [3600]


def test_backfill_is_asked_for_and_its_repeats_are_left_out():
    one, two, three = (x_post(number) for number in range(3))
    with X([one + END + two + END, DROP], [two + END + three + END, DROP]) as x:
        assert values(stream(x.url, Pauses(2), backfill=2)) == [one, two, three]
    assert x.requests[1].query["backfill_minutes"] == "2"


def test_a_relay_with_no_endpoint_for_rules_is_read():
    with X([x_post(1), CLOSE], rules=[None]) as x:
        assert values(stream(x.url, Pauses(1))) == [x_post(1)]


@pytest.mark.parametrize(
    ("scripts", "held", "wanted", "cause"),
    [
        ([], [], [], "no rules.*--rule"),
        ([], [], ["("], "Invalid Rule: unbalanced"),
        ([[END, DROP], refusal(403, title="Client Forbidden")], ["cats"], [], "403.*plan"),
        ([refusal(400, errors=[{"message": "bad field"}])], ["cats"], [], "400 .bad field"),
    ],
)
def test_what_another_try_would_not_mend_is_named(scripts, held, wanted, cause):
    with X(*scripts, rules=held) as x, pytest.raises(AssayError, match=cause):
        values(stream(x.url, Pauses(), rules=wanted))


def test_an_address_that_cannot_be_reached_is_fatal_only_at_the_start():
    with X([x_post(1) + END, DROP]) as x:
        source = stream(x.url, pauses := Pauses(3))
        assert values([next(source)]) == [x_post(1)]
    values(source)
    assert pauses.seconds[1:] == [0.25, 0.5]
    with pytest.raises(AssayError, match="cannot reach X"):
        values(stream(x.url, Pauses()))


def test_the_token_follows_no_redirect_and_passes_no_proxy_in_the_clear(monkeypatch):
    with X() as other, X(refusal(307, {"Location": f"{other.url}/2/tweets/search/stream"})) as x:
        monkeypatch.setenv("http_proxy", other.url)
        monkeypatch.setenv("no_proxy", "")
        with pytest.raises(AssayError, match="307"):
            values(stream(x.url, Pauses()))
    assert (len(x.requests), other.requests) == (1, [])


def test_tls_goes_through_the_proxy(monkeypatch):
    with X() as proxy:
        monkeypatch.setenv("https_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        with pytest.raises(AssayError, match="Tunnel connection failed"):
            values(stream(f"https://127.0.0.1:{free_port()}", Pauses()))


@pytest.mark.parametrize(
    ("url", "token", "cause"),
    [
        ("http://x.invalid", TOKEN, "in the clear"),
        ("https://user:hidden@127.0.0.1", TOKEN, "must look like"),
        ("127.0.0.1", TOKEN, "must look like"),
        ("http://127.0.0.1", "hidden\nline", "odd character"),
        ("http://127.0.0.1", "", "ASSAY_X_TOKEN is not set"),
    ],
)
def test_bad_settings_are_refused_before_any_connection(monkeypatch, url, token, cause):
    monkeypatch.setenv("ASSAY_X_TOKEN", token)
    with pytest.raises(AssayError, match=cause) as refused:
        stream(url, Pauses())
    assert "hidden" not in str(refused.value)


def test_a_rotated_token_is_used_from_the_next_connection(tmp_path):
    (file := tmp_path / "token").write_text(f"{TOKEN}\n")
    with X([END, DROP]) as x:
        next(source := stream(x.url, Pauses(), token_file=file))
        file.write_text("another")
        with pytest.raises(AssayError, match="401"):
            values(source)


@given(st.lists(st.from_regex(rb"[^\r\n]{0,9}", fullmatch=True)), st.integers(1, 12))
def test_lines_are_whole_wherever_chunks_end(sent, size):
    content, lines = b"".join(line + END for line in sent), Lines()
    chunks = (content[start : start + size] for start in range(0, len(content), size))
    assert [line for chunk in chunks for line in lines.ended_by(chunk)] + lines.rest() == sent


def test_an_endless_line_is_cut_past_the_limit_and_the_next_is_whole():
    lines = Lines()
    assert not any(lines.ended_by(b"a" * MAX_MESSAGE_BYTES) for _ in range(3))
    long, short = lines.ended_by(b"\r\nnext\r\n")
    assert (len(long) - MAX_MESSAGE_BYTES, short) == (2, b"next")
