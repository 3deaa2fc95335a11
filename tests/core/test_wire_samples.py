"""Real messages. What to expect of them is worked out here from the JSON, without the readers."""

import gzip
import html
import json
import re
from collections import Counter
from contextlib import suppress

import pytest

from assay.formats.events import Deletion, Notice, Post
from assay.formats.files import Rejected, read_file_events, read_messages
from assay.formats.messages import read_events, separate

# Posts, deletions, notices and errors.
COUNTS = {
    "bluesky_jetstream_2026.jsonl": (17, 1, 134, 0),
    "mastodon_statuses_testserver.jsonl": (53, 0, 0, 0),
    "mastodon_stream_docs.sse": (14, 6, 7, 0),
    "v1_control_notices.jsonl": (0, 2, 11, 0),
    "v1_enterprise_original_format.jsonl": (25, 0, 0, 0),
    "v1_extended_tweet.json": (1, 0, 0, 0),
    "v1_extended_variants.jsonl": (29, 0, 0, 0),
    "v1_pheme.jsonl.gz": (6_232, 0, 0, 0),
    "v1_stream_2018.jsonl": (72, 0, 0, 0),
    "v2_edited.jsonl": (1, 0, 0, 0),
    "v2_geo.jsonl": (2, 0, 0, 0),
    "v2_quoted_edit.jsonl": (1, 0, 0, 0),
    "v2_search_page.json": (10, 0, 0, 0),
    "v2_stream_with_error.jsonl": (7, 0, 0, 1),
    "v2_twarc2_flattened.jsonl": (100, 0, 0, 0),
    "v2_twarc2_page.jsonl": (100, 0, 0, 0),
    "v2_twarc2_search_page.jsonl": (100, 0, 0, 0),
    "v2_verified_type.jsonl": (1, 0, 0, 0),
}


def documents(path):
    content = path.read_bytes()
    content = gzip.decompress(content) if path.suffix == ".gz" else content
    if path.suffix == ".sse":
        lines = re.findall(rb"event: (?:status\.)?update\ndata: (.*)", content)
    else:
        lines = [content] if path.suffix == ".json" else content.splitlines()
    for line in lines:
        with suppress(ValueError):
            yield json.loads(line)


def v1(message):
    if tweet := "user" in message and message.get("retweeted_status", message):
        text = tweet.get("extended_tweet", tweet).get("full_text") or tweet["text"]
        followers = tweet["user"]["followers_count"]
        yield html.unescape(text), tweet["user"]["id_str"], None if followers == -1 else followers


def v2(message):
    includes = message.get("includes", {})
    by_id = {part["id"]: part for name in ("tweets", "users") for part in includes.get(name, [])}
    data = message.get("data", message)
    for tweet in data if isinstance(data, list) else [data]:
        shared = [r for r in tweet.get("referenced_tweets", []) if r["type"] == "retweeted"]
        source = by_id.get(shared[0]["id"], shared[0]) if shared else tweet
        user = source.get("author") or by_id.get(source.get("author_id"), {})
        text = html.unescape(source.get("text") or tweet["text"].partition(": ")[2])
        yield text, source.get("author_id"), user.get("public_metrics", {}).get("followers_count")


def bluesky(message):
    commit = message.get("commit", {})
    if commit.get("collection") == "app.bsky.feed.post" and "record" in commit:
        yield commit["record"]["text"], message["did"], None


def mastodon(message):
    status = message["reblog"] or message
    body = re.sub("<.*?>", "", re.sub("</p>|<br ?/?>", " ", status["content"])).removeprefix("RE:")
    options = [option["title"] for option in (status["poll"] or {}).get("options", [])]
    text = " ".join([status["spoiler_text"], html.unescape(body), *options])
    yield text, status["account"]["id"], status["account"]["followers_count"]


def words(text):
    return re.sub(r"https?://\S+|\S+\.[a-z]+/\S+", " ", text).split()


def test_every_sample_is_checked(data):
    assert {path.name for path in (data / "wire").iterdir()} == COUNTS.keys()


@pytest.mark.parametrize("name", COUNTS)
def test_every_post_has_its_full_text_and_its_author(data, name):
    path = data / "wire" / name
    entries = list(read_file_events(path))
    kinds = Counter(map(type, entries))
    assert tuple(kinds[kind] for kind in (Post, Deletion, Notice, Rejected)) == COUNTS[name]

    posts_in = {read.__name__: read for read in (v1, v2, bluesky, mastodon)}[name.split("_")[0]]
    expected = [(words(t), *author) for m in documents(path) for t, *author in posts_in(m)]
    items = [entry.item for entry in entries if isinstance(entry, Post)]
    authors = [(i.author.id, i.author.followers) if i.author else (None, None) for i in items]
    assert [(words(i.text), *a) for i, a in zip(items, authors, strict=True)] == expected
    assert all(isinstance(item.id, str) and item.created_at for item in items)


def test_a_page_reads_the_same_whole_separated_and_flattened(data):
    [(_, page)] = read_messages(data / "wire/v2_twarc2_page.jsonl")
    messages = separate(page)
    assert [event for message in messages for event in read_events(message)] == read_events(page)
    assert read_events(page) == list(read_file_events(data / "wire/v2_twarc2_flattened.jsonl"))
    assert len(messages) == 100
