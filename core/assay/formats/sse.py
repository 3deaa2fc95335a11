"""Server-sent events, as Mastodon streams them over HTTP."""

import json
import re
from collections.abc import Iterable, Iterator

from assay.limits import MAX_MESSAGE_BYTES

# A field, or with no name a comment, which servers send as a keep-alive.
FIELD = re.compile(r"(event|data|id|retry|): ?")


def split_events(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each event as the message that a WebSocket would carry, with the number of its first line."""
    start, name, size = 0, "", 0
    data: list[str] = []
    for number, line in enumerate(lines, 1):
        field = FIELD.match(line)
        # A second name also ends an event, in a capture that has lost its blank lines.
        if start and (field is None or (name and field[1] == "event")):
            yield start, _message(name, data)
            start, name, size, data = 0, "", 0, []
        if field is None:
            # A browser would ignore this line. Here it is a message, so that it is not lost unseen.
            if line.strip():
                yield number, line
        elif field[1] == "event":
            start, name = start or number, line[field.end() :].strip()
        elif field[1] == "data" and size <= MAX_MESSAGE_BYTES:
            start, size = start or number, size + len(line)
            data.append(line[field.end() :].removesuffix("\n"))
    if start:
        yield start, _message(name, data)


def _message(name: str, data: list[str]) -> str:
    payload = "\n".join(data)
    # The standard's name for an event that has none.
    if name in ("", "message"):
        return payload
    return json.dumps({"event": name, "payload": payload}, ensure_ascii=False)
