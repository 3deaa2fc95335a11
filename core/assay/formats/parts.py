"""Tells a single message from a list of them: an array, a search page or server-sent events."""

import io
from typing import Any

from msgspec import Raw

from assay.errors import InputError, MalformedError
from assay.formats import sse
from assay.formats.decoding import Message, decode, within

# Each message with its path, for errors.
type Parts = list[tuple[str, bytes | Raw]]

# Named, since a decoder is looked up by its type, and a bare union is slow to hash.
type _Outline = dict[str, Raw] | list[Raw]
_OBJECT_OR_ARRAY: Any = _Outline
# Not any comment of an event stream: garbage that starts with a colon must not pass unseen.
_KEEP_ALIVES = frozenset((":", ":)", ":thump"))


def fields_or_parts(raw: Message) -> dict[str, Raw] | Parts | None:
    """None for a keep-alive: white space, or the comments of Mastodon's event stream."""
    try:
        outline: _Outline = decode(raw, _OBJECT_OR_ARRAY)
    except MalformedError:
        text = raw if isinstance(raw, str) else bytes(raw).decode(errors="surrogateescape")
        if _KEEP_ALIVES.issuperset(text.split()):
            return None
        if not sse.FIELD.match(text.lstrip()):
            raise
        events = sse.split_events(io.StringIO(text.lstrip(), newline=None))
        parts: Parts = [("", event.encode(errors="replace")) for _, event in events if event]
        if not parts:
            raise
        return parts
    if isinstance(outline, list):
        if not outline:
            raise InputError('an empty array. An item looks like {"text": "..."}')
        return _numbered("", outline)
    # The search results of Twitter v1.1, and of Mastodon.
    if "statuses" in outline and "text" not in outline:
        try:
            return _numbered("statuses", decode(outline["statuses"], list[Raw]))
        except InputError as error:
            raise within("statuses", error) from error
    return outline


def _numbered(name: str, messages: list[Raw]) -> Parts:
    return [(f"{name}[{index}]", message) for index, message in enumerate(messages)]
