"""Recognises the format of one JSON message.

A new format is a module that reads it, and a line in `_FORMATS`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from msgspec import Raw

from assay.formats import twitter_v1
from assay.formats.decoding import Message, decode
from assay.formats.events import Event, Notice, Post, key_of
from assay.formats.items import read_item
from assay.item import Item
from assay.limits import check_size

_Recogniser: TypeAlias = Callable[[Mapping[str, Raw]], bool]

# Tried in order, on the message's top-level fields. What matches none is an Item.
_FORMATS: tuple[tuple[_Recogniser, Callable[[Message], Item | None]], ...] = (
    (twitter_v1.is_tweet, twitter_v1.read_tweet),
    (twitter_v1.is_notice, lambda _: None),
)


def read_message(raw: Message) -> Item | None:
    """The item in a message, or None for a platform's notice, which has nothing to score."""
    fields = decode(raw, dict[str, Raw])
    for recognises, read in _FORMATS:
        if recognises(fields):
            return read(raw)
    return read_item(raw)


def read_events(raw: Message) -> Sequence[Event]:
    """All that a message says, in order. It is read whole or not at all."""
    check_size(raw)
    if not (raw if isinstance(raw, str) else bytes(raw)).strip():
        return [Notice("keep_alive")]
    if (item := read_message(raw)) is None:
        return [Notice("notice")]
    return [Post(None if item.id is None else key_of("item", item.id), item)]


def separate(raw: bytes) -> Sequence[bytes]:
    """A page of posts as one message for each. Any other message as it is."""
    return [raw]
