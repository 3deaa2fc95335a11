from datetime import UTC, datetime

import pytest

from assay import Author, Item
from assay.formats.events import Deletion, Notice
from tests.messages import LINK, SKY_RECORD, SKY_URI, commit, events_of, facet, frame, only_post
from tests.samples import POST


def first_release(event):
    change = dict(event["commit"])
    change["type"] = change.pop("operation")[0]
    return {"did": event["did"], "time_us": 1, "type": "com", "commit": change}


each_shape = pytest.mark.parametrize(
    "shape",
    [dict, lambda event: frame("commit", event["commit"]), first_release],
    ids=["subscribe", "subscribeEvents", "first release"],
)


@each_shape
@pytest.mark.parametrize("operation", ["create", "update"])
def test_a_post_is_known_by_its_address(shape, operation):
    assert only_post(shape(commit(operation=operation))) == (
        f"bluesky:{SKY_URI}",
        Item(
            id=SKY_URI,
            kind="post",
            platform="bluesky",
            text=POST["text"],
            lang="en",
            created_at=datetime(2026, 5, 1, 9, 30, tzinfo=UTC),
            author=Author(id="did:plc:teller"),
        ),
        None,
    )


@each_shape
def test_a_deletion_has_the_key_of_its_post(shape):
    [event] = events_of(shape(commit(None, operation="delete")))
    assert isinstance(event, Deletion)
    assert event.key == only_post(commit()).key


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        (commit({"subject": {}}, collection="app.bsky.feed.like"), "like"),
        (commit(None, collection="app.bsky.feed.repost", operation="delete"), "repost"),
        (commit({"text": 5}, collection="com.example.note"), "other"),
        ({"did": "did:plc:teller", "time_us": 1, "kind": "identity", "identity": {}}, "account"),
        (frame("info", {"name": "OutdatedCursor"}), "warning"),
        ({"$type": "error", "error": "ConsumerTooSlow"}, "error"),
    ],
)
def test_anything_else_is_a_notice(message, kind):
    assert events_of(message) == [Notice(kind)]


def test_short_links_are_found_by_their_bytes():
    text = "🙂 é example.com/a/lo... or b.example"
    facets = [facet(31, 40, "https://b.example/"), facet(8, 27)]
    item = only_post(commit({"text": text, "facets": facets})).item
    assert item.text == f"🙂 é {LINK} or https://b.example/"


@pytest.mark.parametrize(
    "flaw",
    [
        {"facets": [facet(0, 17)]},
        {"facets": [facet(3, 7, "https://cure")]},
        {"facets": [facet(1, 5), facet(0, 9), facet(-4, 2), facet(9, 3), facet(9, 10**30)]},
        {"facets": [{"index": "first"}]},
        {"facets": None, "langs": [5], "createdAt": "soon"},
        {"langs": "en", "createdAt": {}},
    ],
)
def test_nothing_beside_the_text_can_hide_its_words(flaw):
    text = "é cure. They hide it"
    assert only_post(commit(SKY_RECORD | {"text": text} | flaw)).item.text == text
