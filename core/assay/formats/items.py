"""Assay's own format."""

from typing import Any

import msgspec

from assay.errors import InputError
from assay.formats.dates import read_moment
from assay.formats.decoding import Message, decode
from assay.formats.events import Post, key_of
from assay.item import Item

_LOOSELY_SPELT = ("kind", "created_at", "author.created_at")


def post_of(item: Item) -> Post:
    return Post(None if item.id in (None, "") else key_of("item", str(item.id)), item)


def read_item(raw: Message) -> Item:
    """A clean item is decoded in one step. Only one that fails is tidied and tried again."""
    try:
        return decode(raw, Item)
    except InputError as error:
        if error.field not in _LOOSELY_SPELT:
            raise
    fields = decode(raw, dict[str, Any])
    if isinstance(fields.get("kind"), str):
        fields["kind"] = fields["kind"].strip().lower() or None
    for record, path in ((fields, "created_at"), (fields.get("author"), "author.created_at")):
        if isinstance(record, dict) and isinstance(record.get("created_at"), str):
            record["created_at"] = read_moment(record["created_at"], path)
    return decode(msgspec.json.encode(fields), Item)
