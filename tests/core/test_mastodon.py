import json
from datetime import UTC, datetime

import pytest

from assay import Author
from assay.formats.events import Deletion, Notice
from assay.formats.messages import read_events
from tests.messages import LINK, STATUS, envelope, events_of, only_post
from tests.samples import POST


def test_a_status_has_only_what_mastodon_knows_of_its_author():
    key, item, _ = only_post(STATUS)
    assert (key, item.id, item.text, item.client) == ("mastodon:17", "17", POST["text"], "Web")
    assert item.author == Author(
        id="9",
        screen_name="teller",
        followers=12,
        friends=800,
        statuses=40211,
        created_at=datetime(2026, 4, 2, tzinfo=UTC),
        description='Asking "questions".',
    )


def test_a_hidden_count_is_missing():
    author = only_post(
        STATUS | {"account": {"followers_count": -1, "statuses_count": 0}}
    ).item.author
    assert (author.followers, author.statuses) == (None, 0)


@pytest.mark.parametrize(
    "message",
    [
        envelope("update", STATUS),
        envelope("status.update", STATUS),
        {"event": "update", "payload": STATUS},
        [STATUS],
        STATUS | {"text": "The *source*, as some servers add it"},
    ],
)
def test_a_status_is_the_same_however_it_comes(message):
    assert only_post(message) == only_post(STATUS)


def test_a_record_may_hold_a_server_sent_event():
    raw = f":thump\r\nevent: update\r\ndata: {json.dumps(STATUS)}\r\n\r\n"
    assert read_events(raw.encode()) == [only_post(STATUS)]
    assert read_events(b":thump\n") == [Notice("keep_alive")]


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("<p>one<br />two</p><p>it&#39;s &lt;b&gt; &amp;amp;</p>", "one\ntwo\n\nit's <b> &amp;"),
        ("un<b>broken</b><ul><li>é</li><li>🙂</li></ul>end", "unbroken\n\né\n🙂\n\nend"),
        ('<a href="https://a.example/@bo" class="mention">@<span>bo</span></a> hi', "@bo hi"),
        (
            '<a href="https://a.example/bc"><span class="invisible">https://</span>'
            '<span class="ellipsis">a.example/b</span><span class="invisible">c</span></a>',
            "https://a.example/bc",
        ),
        (f'<a href="{LINK}">example.com/a/lo…</a> ok', f"{LINK} ok"),
        (f'<a href="{LINK}">They hide it.</a>', "They hide it."),
        (f'<p class="quote-inline">RE: <a href="{LINK}">{LINK}</a></p>No', f"{LINK}\n\nNo"),
        ("a<!-- b --> \0<i>c</p> d < e", "a c d < e"),
        pytest.param("<i>" * 5_000 + "deep", "deep", id="deep"),
        ("a</div></body></html>b", "a\n\nb"),
    ],
)
def test_html_is_read_as_a_reader_sees_it(content, text):
    assert only_post(STATUS | {"content": content}).item.text == text


def test_a_content_warning_and_a_poll_are_part_of_the_text():
    poll = {"options": [{"title": "Yes"}, {"title": "No"}]}
    status = STATUS | {"spoiler_text": "a <b>", "content": "<p>True?</p>", "poll": poll}
    assert only_post(status).item.text == "a <b>\n\nTrue?\n\nYes\nNo"


def test_a_boost_has_its_own_id_and_the_originals_words_and_author():
    key, item, repeats = only_post(
        {"id": "18", "content": "", "account": {"id": "8"}, "reblog": STATUS}
    )
    assert (key, item.text, item.author.id) == ("mastodon:18", POST["text"], "9")
    assert (repeats, item.platform) == ("mastodon:17", "mastodon")


@pytest.mark.parametrize("payload", ["17", 17])
def test_a_deletion_has_the_key_of_its_status(payload):
    [event] = events_of({"event": "delete", "payload": payload})
    assert isinstance(event, Deletion)
    assert event.key == only_post(STATUS).key


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        (envelope("notification", {"type": "mention", "status": STATUS}), "notification"),
        (envelope("announcement.delete", "17"), "other"),
        ({"stream": ["user"], "event": "filters_changed"}, "other"),
        ({"error": "Missing access token", "status": 401}, "error"),
    ],
)
def test_any_other_event_is_a_notice(message, kind):
    assert events_of(message) == [Notice(kind)]
