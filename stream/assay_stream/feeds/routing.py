"""Gives each message the key of its post, so that a deletion follows the post's partition."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from assay.errors import InputError
from assay.formats.events import Deletion, Event, Notice
from assay.formats.messages import read_events, separate


class Routed(NamedTuple):
    """`kind` is the total that it adds to. Notices are not sent."""

    kind: Literal["posts", "deletions", "unreadable", "notices"]
    value: bytes
    key: bytes | None = None


def route(message: bytes) -> Iterator[Routed]:
    """A message as it is or, for a page, one for each of its posts."""
    try:
        events = read_events(message)
    except InputError:
        yield Routed("unreadable", message)
        return
    if len(events) > 1 and len(parts := separate(message)) > 1:
        for part in parts:
            yield from route(part)
    else:
        yield _whole(message, events)


def _whole(message: bytes, events: Sequence[Event]) -> Routed:
    told = [event for event in events if not isinstance(event, Notice)]
    if not told:
        return Routed("notices", message)
    key = told[0].key if len(told) == 1 else None
    is_deletion = isinstance(told[0], Deletion)
    return Routed("deletions" if is_deletion else "posts", message, key.encode() if key else None)
