import json

import pytest
from msgspec.structs import replace

from assay import Author
from assay.errors import TooLargeError
from assay.formats.events import Deletion, Notice
from assay.formats.messages import read_events, separate
from tests.messages import (
    LINK,
    LINKS,
    X_PAGE,
    X_POST,
    X_RETWEET,
    X_RETWEETER,
    X_STREAMED,
    X_USER,
    events_of,
    only_post,
)
from tests.samples import POST, TWEET


def streamed(post, *users, **includes):
    return only_post({"data": post, "includes": {"users": users} | includes})


@pytest.mark.parametrize(
    "message",
    [
        X_STREAMED,
        X_STREAMED | {"data": [X_POST], "errors": [{"title": "Forbidden"}]},
        X_POST | {"author": X_USER},
    ],
    ids=["stream", "page with an error", "flattened"],
)
def test_a_post_is_read_as_the_tweet_that_it_is(message):
    assert only_post(message) == only_post(TWEET | {"user": TWEET["user"] | {"id_str": "9"}})


@pytest.mark.parametrize("name", ["note_tweet", "note_post"])
def test_a_long_post_is_read_whole(name):
    note = {"text": "all &amp; more https://t.co/abc", "entities": LINKS}
    assert streamed(X_POST | {name: note}).item.text == f"all & more {LINK}"


def test_an_edit_has_its_own_id_and_the_originals_key():
    key, item, _ = streamed(X_POST | {"edit_history_tweet_ids": ["15", "16", "17"]})
    assert (key, item.id) == ("x:15", "17")


def test_a_retweet_has_its_own_id_and_the_originals_words_and_author():
    original = X_POST | {"note_tweet": {"text": "All of it"}}
    expected = ("x:18", replace(streamed(original, X_USER).item, id="18"), "x:17")
    assert streamed(X_RETWEET, X_RETWEETER, X_USER, tweets=[original]) == expected

    reference = original | {"type": "retweeted", "author": X_USER}
    flattened = X_RETWEET | {"author": X_RETWEETER, "referenced_tweets": [reference]}
    assert only_post(flattened) == expected

    repost = {"id": "18", "text": "RT", "referenced_posts": [{"type": "reposted", "id": "17"}]}
    assert streamed(repost, X_USER, posts=[original]) == expected


def test_a_retweet_without_its_original_is_never_credited_to_the_retweeter():
    item = streamed(X_RETWEET, X_RETWEETER).item
    assert (item.text, item.author, item.client) == ("Secret miracle…", None, None)
    assert streamed(X_RETWEET, X_RETWEETER, X_USER).item.author.followers == 12


@pytest.mark.parametrize("relation", ["quoted", "replied_to"])
def test_a_quote_or_a_reply_has_its_own_words_and_author(relation):
    post = X_RETWEET | {"text": "False.", "referenced_tweets": [{"type": relation, "id": "17"}]}
    item = streamed(post, X_RETWEETER, X_USER, tweets=[X_POST]).item
    assert (item.text, item.author.screen_name) == ("False.", "echo")


def test_what_is_not_sent_of_an_author_is_missing():
    assert streamed(X_POST).item.author == Author(id="9")
    assert only_post(X_POST | {"author": {}}).item.author == Author(id="9")
    assert streamed({"id": "17", "text": POST["text"]}).item.author is None


@pytest.mark.parametrize(
    ("sent", "badge", "verified"),
    [(True, "blue", False), (False, "government", True), (True, "none", True), (None, None, None)],
)
def test_a_paid_badge_is_not_verification(sent, badge, verified):
    user = X_USER | {"verified": sent, "verified_type": badge}
    assert streamed(X_POST, user).item.author.verified is verified


@pytest.mark.parametrize(
    ("message", "event"),
    [
        ({"data": {"delete": {"tweet": {"id": "17", "author_id": "9"}}}}, Deletion("x:17")),
        ({"data": {"withheld": {"tweet": {"id": "17"}}}}, Notice("compliance")),
        ({"data": {"user_delete": {"user": {"id": "9"}}}}, Notice("account")),
        ({"errors": [{"title": "operational-disconnect"}]}, Notice("disconnect")),
        ({"errors": [{"title": "Not Found Error"}]}, Notice("error")),
        (
            {"title": "ConnectionException", "detail": "Full", "type": "about:blank"},
            Notice("error"),
        ),
        ({"meta": {"result_count": 0}}, Notice("empty_page")),
    ],
)
def test_a_message_with_no_post_says_what_it_is(message, event):
    assert [(type(found), found) for found in events_of(message)] == [(type(event), event)]


def test_a_separated_post_has_only_the_includes_that_it_needs():
    retweet, own = map(json.loads, separate(json.dumps(X_PAGE).encode()))
    assert retweet == {"data": X_RETWEET, "includes": {"tweets": [X_POST], "users": [X_USER]}}
    assert own["includes"] == {"users": [X_RETWEETER]}


def test_a_small_page_cannot_unfold_into_gigabytes():
    page = {"data": [X_RETWEET] * 5_000, "includes": {"tweets": [X_POST | {"text": "a" * 10**6}]}}
    raw = json.dumps(page).encode()
    assert separate(raw) == [raw]
    with pytest.raises(TooLargeError):
        read_events(raw)
