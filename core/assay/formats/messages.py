"""Recognises the format of one JSON message.

A new format is a module that reads it, and a line in `_FORMATS`.
"""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from msgspec import Raw

from assay.formats import twitter_v1
from assay.formats.decoding import Message, decode
from assay.formats.items import read_item
from assay.item import Item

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
