"""One made-up post, as each platform sends it."""

import json

from assay.formats.messages import read_events
from tests.samples import POST, TWEET

LINK = "https://example.com/a/long/path/to/the/story?a=1&b=2"
LINKS = {"urls": [{"url": "https://t.co/abc", "expanded_url": LINK}]}

X_USER = {
    "id": "9",
    "username": "teller48213377",
    "created_at": "2026-04-02T00:00:00.000Z",
    "description": "Asking questions.",
    "verified": False,
    "public_metrics": {
        "followers_count": 12,
        "following_count": 800,
        "tweet_count": 40211,
        "like_count": 3,
        "listed_count": 0,
    },
}
X_POST = {
    "id": "17",
    "text": POST["text"],
    "author_id": "9",
    "created_at": "2026-05-01T09:30:00.000Z",
    "source": "Twitter Web App",
    "edit_history_tweet_ids": ["17"],
}
X_RETWEETER = {"id": "8", "username": "echo", "public_metrics": {"followers_count": 5_000}}
X_RETWEET = {
    "id": "18",
    "text": "RT @teller48213377: Secret miracle…",
    "author_id": "8",
    "source": "Twitter for iPhone",
    "referenced_tweets": [{"type": "retweeted", "id": "17"}],
}
X_STREAMED = {"data": X_POST, "includes": {"users": [X_USER]}, "matching_rules": [{"id": "1"}]}
X_PAGE = {
    "data": [X_RETWEET, X_POST | {"id": "19", "author_id": "8", "edit_history_tweet_ids": ["19"]}],
    "includes": {"users": [X_RETWEETER, X_USER], "tweets": [X_POST]},
    "meta": {"result_count": 2},
}

SKY_URI = "at://did:plc:teller/app.bsky.feed.post/3kabc"
SKY_RECORD = {"text": POST["text"], "createdAt": "2026-05-01T09:30:00.000Z", "langs": ["en"]}

STATUS = {
    "id": "17",
    "created_at": "2026-05-01T09:30:00.000Z",
    "spoiler_text": "",
    "content": f"<p>{POST['text']}</p>",
    "reblog": None,
    "application": {"name": "Web"},
    "account": {
        "id": "9",
        "username": "teller",
        "acct": "teller@example.social",
        "followers_count": 12,
        "following_count": 800,
        "statuses_count": 40211,
        "created_at": "2026-04-02T00:00:00.000Z",
        "note": "<p>Asking &quot;questions&quot;.</p>",
    },
}


def commit(record=SKY_RECORD, **fields):
    change = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "3kabc"}
    change |= ({"record": record} if record else {}) | fields
    return {
        "did": "did:plc:teller",
        "time_us": 1777627800000000,
        "kind": "commit",
        "commit": change,
    }


def frame(kind, fields):
    payload = {"$type": f"network.bsky.jetstream.subscribeEvents#{kind}", "seq": 1}
    return {"$type": "message", "payload": payload | {"did": "did:plc:teller"} | fields}


def facet(start, end, uri=LINK):
    feature = {"$type": "app.bsky.richtext.facet#link", "uri": uri}
    return {"index": {"byteStart": start, "byteEnd": end}, "features": [feature]}


def envelope(event, payload):
    packed = payload if isinstance(payload, str) else json.dumps(payload)
    return {"stream": ["public"], "event": event, "payload": packed}


def events_of(message):
    return list(read_events(json.dumps(message).encode()))


def only_post(message):
    [post] = events_of(message)
    return post


_LONG = {"full_text": "See https://t.co/abc", "entities": LINKS}
EVERY_FORMAT = [
    POST,
    TWEET | {"extended_tweet": _LONG, "edit_history": {"initial_tweet_id": "16"}},
    {"statuses": [{"id_str": "18", "user": {}, "retweeted_status": TWEET}, TWEET]},
    {"delete": {"status": {"id": 17, "id_str": "17"}}},
    X_STREAMED,
    X_PAGE,
    X_POST | {"author": X_USER, "note_tweet": {"text": "See https://t.co/abc", "entities": LINKS}},
    {"data": {"delete": {"tweet": {"id": "17"}}}},
    commit(SKY_RECORD | {"text": "é example.com/a/lo...", "facets": [facet(3, 22)]}),
    frame("commit", commit(None, operation="delete")["commit"]),
    [STATUS, STATUS | {"reblog": STATUS | {"poll": {"options": [{"title": "Yes"}]}}}],
    envelope("update", STATUS),
    envelope("delete", "17"),
]
