import pytest

from assay.formats.events import Deletion, Notice, Post
from tests.messages import LINK, LINKS, events_of, only_post
from tests.samples import POST, TWEET


def read(message):
    return only_post(message).item


def test_a_tweet_is_read_as_the_item_that_it_stands_for():
    assert only_post(TWEET) == Post("x:17", read(POST | {"kind": "post", "platform": "x"}))


@pytest.mark.parametrize("extended", [True, False])
def test_a_long_tweet_is_read_whole_with_its_own_links(extended):
    whole = {"full_text": "all &amp; more https://t.co/abc", "entities": LINKS}
    tweet = TWEET | ({"extended_tweet": whole} if extended else whole)
    assert read(tweet).text == f"all & more {LINK}"
    del tweet["user"]
    assert read(tweet).text == f"all & more {LINK}"


def test_only_what_twitter_escapes_is_unescaped():
    rest = f"?a=1&copy=2 &#{'1' * 5_000};"
    assert read(TWEET | {"text": f"&lt;3 &amp;gt; {rest}"}).text == f"<3 &gt; {rest}"


def test_a_link_with_no_address_of_its_own_stays_short():
    urls = [*LINKS["urls"], {"url": "https://t.co/x", "expanded_url": None}]
    text = "https://t.co/abcd https://t.co/x"
    assert read(TWEET | {"text": text, "entities": {"urls": urls}}).text == text


def test_expanding_a_link_does_not_move_the_score(scorer):
    tweet = TWEET | {"text": f"{POST['text']} (https://t.co/abc)"}
    items = [read(tweet), read(tweet | {"entities": LINKS})]
    short, expanded = scorer.score(items)
    assert LINK in items[1].text
    assert expanded.score == pytest.approx(short.score, abs=1e-5)


def test_a_retweet_has_its_own_id_and_the_originals_words_and_author():
    key, item, repeats = only_post(
        {"id_str": "18", "text": "RT…", "user": {}, "retweeted_status": TWEET}
    )
    assert (key, item.id, item.text, item.author.followers) == ("x:18", "18", POST["text"], 12)
    assert repeats == "x:17"


def test_a_quote_is_judged_by_its_own_words():
    quote = TWEET | {"text": "This is false.", "quoted_status": TWEET}
    assert read(quote).text == "This is false."


@pytest.mark.parametrize(
    "history",
    [
        {"edit_history": {"initial_tweet_id": "16"}},
        {"ext_edit_control": {"edit": {"edit_control_initial": {"edit_tweet_ids": ["16", "17"]}}}},
    ],
)
def test_an_edit_has_its_own_id_and_the_originals_key(history):
    key, item, _ = only_post(TWEET | history)
    assert (key, item.id) == ("x:16", "17")


def test_a_tweet_with_only_a_numeric_id_keeps_its_author_and_every_digit():
    item = read({key: value for key, value in TWEET.items() if key != "id_str"} | {"id": 2**62 + 1})
    assert (item.id, item.author.followers) == ("4611686018427387905", 12)


def test_a_count_that_twitter_does_not_know_is_missing():
    author = read(TWEET | {"user": {"favourites_count": -1, "followers_count": 0}}).author
    assert (author.favourites, author.followers) == (None, 0)


@pytest.mark.parametrize("date", ["2026-05-01 09:30:00+00:00", "Fri May 01 11:30:00 +0200 2026"])
def test_a_tweet_from_an_archive_may_spell_its_date_in_another_way(date):
    assert read(TWEET | {"created_at": date}) == read(TWEET)


def test_a_search_page_gives_each_of_its_tweets():
    page = {"statuses": [TWEET, TWEET | {"id_str": "18"}], "search_metadata": {"count": 2}}
    assert [post.key for post in events_of(page)] == ["x:17", "x:18"]


@pytest.mark.parametrize(
    ("message", "event"),
    [
        ({"delete": {"status": {"id": 17}, "timestamp_ms": "1"}}, Deletion("x:17")),
        ({"delete": {"favorite": {"tweet_id": 17, "user_id": 9}}}, Notice("like")),
        ({"limit": {"track": 3}}, Notice("limit")),
        ({"status_withheld": {"id": 17}}, Notice("compliance")),
        ({"statuses": []}, Notice("empty_page")),
    ],
)
def test_only_a_deleted_status_is_a_deletion(message, event):
    assert [(type(found), found) for found in events_of(message)] == [(type(event), event)]
