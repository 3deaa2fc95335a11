"""Tweets of the Twitter v1.1 API, in compatibility, streaming and extended mode."""

import re
from collections.abc import Mapping
from typing import Annotated, TypeAlias

from msgspec import UNSET, Meta, Raw, Struct, UnsetType

from assay.errors import InputError
from assay.formats.dates import read_moment
from assay.formats.decoding import Message, decode
from assay.item import MAX_COUNT, Author, Item

# An Item may carry a `user` of its own, so a tweet is known by keys that only Twitter writes.
_TWEET_KEYS = {"id_str", "full_text", "extended_tweet", "retweeted_status", "retweet_count"}
_NOTICES = {
    "delete",
    "disconnect",
    "limit",
    "scrub_geo",
    "status_withheld",
    "user_withheld",
    "warning",
}
_TAG = re.compile(r"<[^<>]*>")
# The API sends -1 for a count that it does not know.
_Count: TypeAlias = Annotated[int, Meta(le=MAX_COUNT)]


class _User(Struct):
    id: int | str | None = None
    id_str: str | None = None
    screen_name: str | None = None
    followers_count: _Count | None = None
    friends_count: _Count | None = None
    statuses_count: _Count | None = None
    favourites_count: _Count | None = None
    listed_count: _Count | None = None
    verified: bool | None = None
    created_at: str | None = None
    location: str | None = None
    time_zone: str | None = None
    lang: str | None = None
    # The API sends null for an empty description, and leaves the key out of a trimmed user.
    description: str | UnsetType | None = UNSET


class _Extended(Struct):
    full_text: str


class _Tweet(Struct):
    id: int | str | None = None
    id_str: str | None = None
    text: str | None = None
    full_text: str | None = None
    extended_tweet: _Extended | None = None
    retweeted_status: "_Tweet | None" = None
    user: _User | None = None
    created_at: str | None = None
    source: str | None = None
    lang: str | None = None


def is_tweet(fields: Mapping[str, Raw]) -> bool:
    if "user" not in fields or "author" in fields:
        return False
    return not _TWEET_KEYS.isdisjoint(fields) or b'"followers_count"' in bytes(fields["user"])


def is_notice(fields: Mapping[str, Raw]) -> bool:
    return len(fields) == 1 and fields.keys() <= _NOTICES


def read_tweet(raw: Message) -> Item:
    """A retweet keeps its own id, but has the words and the author of the original."""
    tweet = decode(raw, _Tweet)
    original = tweet.retweeted_status or tweet
    prefix = "retweeted_status." if tweet.retweeted_status else ""
    extended = original.extended_tweet
    text = extended.full_text if extended else original.full_text or original.text
    if text is None:
        raise InputError("this field is required", f"{prefix}text")
    return Item(
        id=tweet.id_str or tweet.id,
        kind="post",
        text=_unescaped(text),
        lang=original.lang,
        created_at=read_moment(original.created_at, f"{prefix}created_at"),
        client=_unescaped(_TAG.sub("", original.source)) if original.source else None,
        author=_author(original.user, f"{prefix}user") if original.user else None,
    )


def _author(user: _User, path: str) -> Author:
    return Author(
        id=user.id_str or user.id,
        screen_name=user.screen_name,
        followers=_known(user.followers_count),
        friends=_known(user.friends_count),
        statuses=_known(user.statuses_count),
        favourites=_known(user.favourites_count),
        listed=_known(user.listed_count),
        verified=user.verified,
        created_at=read_moment(user.created_at, f"{path}.created_at"),
        location=user.location,
        time_zone=user.time_zone,
        lang=user.lang,
        description=None if user.description is UNSET else user.description or "",
    )


def _unescaped(text: str) -> str:
    """The API escapes these three, and no other character."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _known(count: int | None) -> int | None:
    return None if count is None or count < 0 else count
