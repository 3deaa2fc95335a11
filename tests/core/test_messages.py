import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay import Item
from assay.errors import InputError, MalformedError, TooLargeError
from assay.formats.files import read_items
from assay.formats.messages import read_message
from assay.limits import MAX_TEXT_CHARS
from tests.samples import POST, TWEET


def read(message):
    return read_message(json.dumps(message))


def test_a_tweet_is_read_as_the_item_that_it_stands_for():
    assert read(TWEET) == read(POST | {"kind": "post"})


@pytest.mark.parametrize(
    "fields", [{"extended_tweet": {"full_text": "all &amp; more"}}, {"full_text": "all &amp; more"}]
)
def test_a_long_tweet_is_read_whole(fields):
    assert read(TWEET | fields).text == "all & more"


def test_only_what_twitter_escapes_is_unescaped():
    rest = f"?a=1&copy=2 &#{'1' * 5_000};"
    assert read(TWEET | {"text": f"&lt;3 &amp;gt; {rest}"}).text == f"<3 &gt; {rest}"


def test_a_retweet_has_its_own_id_and_the_originals_words_and_author():
    item = read({"id_str": "18", "text": "RT @te: Se…", "user": {}, "retweeted_status": TWEET})
    assert (item.id, item.text, item.author.followers) == ("18", POST["text"], 12)


def test_a_tweet_with_only_a_numeric_id_keeps_its_author():
    tweet = {key: value for key, value in TWEET.items() if key != "id_str"}
    assert read(tweet).author.followers == 12


def test_a_count_that_twitter_does_not_know_is_missing():
    author = read(TWEET | {"user": {"favourites_count": -1, "followers_count": 0}}).author
    assert (author.favourites, author.followers) == (None, 0)


def test_a_tweet_from_an_archive_may_have_an_iso_date():
    assert read(TWEET | {"created_at": "2026-05-01 09:30:00+00:00"}) == read(TWEET)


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


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=20),
    lambda inner: st.dictionaries(st.sampled_from([*POST["author"], *TWEET["user"]]), inner),
    max_leaves=4,
)


@given(
    st.sampled_from([POST, TWEET]),
    st.dictionaries(st.sampled_from([*POST, *TWEET, "title"]), json_values, max_size=2),
)
def test_a_damaged_message_gets_a_sound_verdict_or_an_input_error(scorer, message, damage):
    with suppress(InputError):
        [verdict] = scorer.score([read(message | damage)])
        assert verdict.label == "unscored" or 0 <= verdict.score <= 1


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("v1_control_notices.jsonl", 0),
        ("v1_enterprise_original_format.jsonl", 25),
        ("v1_extended_tweet.json", 1),
        ("v1_extended_variants.jsonl", 29),
        ("v1_stream_2018.jsonl", 72),
    ],
)
def test_real_tweets_are_read_with_their_authors(data, name, count):
    items = list(read_items(data / "wire" / name))
    assert len(items) == count
    assert all(item.author.screen_name and item.created_at for item in items)
