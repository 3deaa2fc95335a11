"""The messages that are timed: real posts, as X's filtered stream sends them."""

import itertools
import random
from collections.abc import Iterator
from pathlib import Path

import msgspec

from assay import Author, Item
from assay.formats.files import read_items

_TEXTS = ("ordinary/everyday_posts", "ordinary/topical_posts", "posts/monkeypox")


def tweets(data: Path) -> Iterator[bytes]:
    """Without end. Each has its number as its id, and one of PHEME's authors."""
    texts = [item.text for name in _TEXTS for item in _items(data, name)]
    users = [_user(item.author) for item in _items(data, "posts/pheme") if item.author]
    random.Random(0).shuffle(texts)
    for number, text, user in zip(
        itertools.count(), itertools.cycle(texts), itertools.cycle(users)
    ):
        tweet = {
            "id": str(number),
            "edit_history_tweet_ids": [str(number)],
            "text": text,
            "author_id": user["id"],
            "created_at": "2022-07-01T09:30:00.000Z",
            "lang": "en",
        }
        rules = [{"id": "1", "tag": ""}]
        yield msgspec.json.encode(
            {"data": tweet, "includes": {"users": [user]}, "matching_rules": rules}
        )


def _items(data: Path, name: str) -> list[Item]:
    return [item for item in read_items(data / f"{name}.jsonl.gz") if isinstance(item, Item)]


def _user(author: Author) -> dict[str, object]:
    return {
        "id": str(author.id or 1),
        "username": author.screen_name,
        "created_at": author.created_at,
        "description": author.description,
        "verified": author.verified,
        "public_metrics": {
            "followers_count": author.followers,
            "following_count": author.friends,
            "tweet_count": author.statuses,
            "listed_count": author.listed,
            "like_count": author.favourites,
        },
    }
