import json

import pytest

from assay import Item
from assay.errors import InputError, MalformedError, TooLargeError
from assay.formats.events import Notice
from assay.formats.messages import read_events, read_message, separate
from assay.limits import MAX_TEXT_CHARS
from tests.messages import STATUS, X_POST, commit, envelope, only_post
from tests.samples import POST, TWEET


def read(message):
    return read_message(json.dumps(message))


def test_an_item_is_keyed_by_its_id_if_it_has_one():
    assert [only_post(item).key for item in (POST, {"text": "a"})] == ["item:17", None]


@pytest.mark.parametrize(
    "name",
    "data content user event payload account statuses errors did delete author_id id_str".split(),
)
@pytest.mark.parametrize("value", ["a", {"id": "1", "text": "b"}, []])
def test_an_item_may_have_fields_that_a_platform_also_has(name, value):
    item = {"id": "17", "text": "a &amp; b", "content": "c", "account": "d", name: value}
    assert only_post(item) == ("item:17", Item(id="17", text="a &amp; b"), None)


def test_an_item_made_from_a_post_on_x_keeps_its_author():
    assert read(POST | {"author_id": "9", "public_metrics": {"like_count": 1}}) == read(POST)


@pytest.mark.parametrize("raw", [b"", b"\r\n", " "])
def test_a_blank_message_is_a_keep_alive(raw):
    assert read_events(raw) == [Notice("keep_alive")]


def test_a_page_is_not_one_message_but_separates_into_them():
    page = {"statuses": [TWEET, STATUS]}
    with pytest.raises(InputError, match="holds 2 posts"):
        read(page)
    assert list(map(json.loads, separate(json.dumps(page).encode()))) == [TWEET, STATUS]


@pytest.mark.parametrize(
    "opened",
    [
        "2026-04-02T00:00Z",
        "2026-04-02 00:00:00+00:00",
        "Thu Apr 02 00:00:00 +0000 2026",
        1775088000,
    ],
)
def test_an_items_kind_and_dates_may_be_spelt_in_other_ways(opened):
    loose = POST | {"kind": " POST", "author": POST["author"] | {"created_at": opened}}
    assert read(loose) == read(POST | {"kind": "post"})


def test_a_date_needs_no_time_and_an_empty_one_is_missing():
    item = read({"text": "a", "created_at": "", "author": {"created_at": "2026-04-02"}})
    assert (item.created_at, item.author.created_at.isoformat()) == (None, "2026-04-02T00:00:00")


def test_an_item_with_a_user_of_its_own_is_not_taken_for_a_tweet():
    item = read({"text": "a &amp; b", "created_at": 1777627800, "user": {"name": "a"}})
    assert (item.text, item.author) == ("a &amp; b", None)


def test_a_notice_is_nothing_to_score():
    assert read({"limit": {"track": 3}}) is None
    assert read({"limit": 3, "text": "a post"}) == Item(text="a post")


def test_unknown_fields_are_ignored_and_quoted_numbers_are_read():
    item = read({"text": "a", "user": "me", "author": {"followers": "12", "verified": "true"}})
    assert (item.author.followers, item.author.verified) == (12, True)


@pytest.mark.parametrize(
    ("message", "field"),
    [
        ({}, "text"),
        ({"text": 5}, "text"),
        ({"text": "a", "kind": "video"}, "kind"),
        ({"text": "a", "id": "9" * 9_000}, "id"),
        ({"text": "a", "author": {"followers": -1}}, "author.followers"),
        ({"text": "a", "author": {"followers": 10**400}}, "author.followers"),
        ({"text": "a", "created_at": "01/02/2026"}, "created_at"),
        (TWEET | {"text": None}, "text"),
        (TWEET | {"user": {"created_at": "soon"}}, "user.created_at"),
        (TWEET | {"user": {"followers_count": "many"}}, "user.followers_count"),
        ({"statuses": [TWEET, TWEET | {"text": 5}]}, "statuses[1].text"),
        ({"delete": {"status": {}}}, "delete.status.id_str"),
        ({"data": [X_POST, {"id": "18"}]}, "data[1].text"),
        ({"data": {"delete": {"tweet": {"id": "9" * 9_000}}}}, "data.delete.tweet.id"),
        (commit({"text": None}), "commit.record.text"),
        (commit(rkey=None), "commit.rkey"),
        (envelope("update", STATUS | {"created_at": "soon"}), "payload.created_at"),
        (envelope("update", "{oops"), "payload"),
        (envelope("delete", ""), "payload"),
        (STATUS | {"content": "<i></b>" * 9_000}, "content"),
    ],
)
def test_an_error_names_the_field(message, field):
    with pytest.raises(InputError) as raised:
        read(message)
    assert raised.value.field == field
    assert str(raised.value).startswith(f"{field}: ")


@pytest.mark.parametrize("raw", [b"hello", b'{"text": "\xff"}', b'{"a":' * 100_000, b""])
def test_what_is_not_json_is_malformed(raw):
    with pytest.raises(MalformedError):
        read_message(raw)


def test_a_text_past_the_limit_is_too_large():
    with pytest.raises(TooLargeError, match="2,000,000"):
        read({"text": "a" * (MAX_TEXT_CHARS + 1)})


@pytest.mark.parametrize("fields", [{"text": None}, {"author": {"followers": 1}}, {"kind": "x"}])
def test_an_item_built_in_python_is_checked(fields):
    with pytest.raises(InputError, match=next(iter(fields))):
        Item(**{"text": "a"} | fields)


@pytest.mark.parametrize("raw", [b":\xff\x01", b":) hello", b"id: 4", b"[]", b'{"data": null}'])
def test_garbage_that_resembles_a_notice_is_an_error(raw):
    with pytest.raises(InputError):
        read_events(raw)


def test_a_page_may_hold_ten_thousand_posts_and_no_more():
    posts = [{"text": "a"}] * 10_000
    assert len(read_events(json.dumps(posts))) == 10_000
    with pytest.raises(InputError, match="more than 10,000 posts"):
        read_events(json.dumps([*posts, posts[0]]))


def test_an_empty_id_gives_no_key():
    assert only_post({"id": "", "text": "a"}).key is None
