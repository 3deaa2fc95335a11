"""Where to resume, so that nothing is missed and little is repeated.

Events are not in strict order of time. So a connection starts a few seconds before the newest
event, and those that come again are known by their digests.
"""

import hashlib
import itertools
import time
from collections import OrderedDict
from typing import Self

import msgspec

from assay_stream.feeds.received import Mark

REWIND_US = 3_000_000

_CLOCK_SLACK_US = 1_000_000
_DIGEST_BYTES = 6
# In base64 these fit the 4,096 bytes that a broker allows as an offset's metadata.
_SAVED_DIGESTS = 480
_HELD_DIGESTS = 100_000


class _Saved(msgspec.Struct):
    cursor: int | None
    seen: bytes


def digest_of(message: bytes) -> bytes:
    return hashlib.blake2b(message, digest_size=_DIGEST_BYTES).digest()


class Cursor:
    """`since` is what Jetstream is asked for. With none, it starts at the present."""

    def __init__(self, since: int | None = None) -> None:
        self.since = since
        self._seen: OrderedDict[bytes, int] = OrderedDict()

    @classmethod
    def load(cls, text: str) -> Self:
        saved = msgspec.json.decode(text, type=_Saved)
        cursor = cls(saved.cursor)
        for start in range(0, len(saved.seen), _DIGEST_BYTES):
            cursor.advance(Mark(cursor.newest, saved.seen[start : start + _DIGEST_BYTES]))
        return cursor

    def dump(self) -> str:
        """The oldest digests, if not all fit: a post must not come again without its deletion."""
        seen = b"".join(itertools.islice(self._seen, _SAVED_DIGESTS))
        return msgspec.json.encode(_Saved(self.since, seen)).decode()

    @property
    def newest(self) -> int:
        return 0 if self.since is None else self.since + REWIND_US

    def has_seen(self, mark: Mark) -> bool:
        return mark.digest in self._seen

    def advance(self, mark: Mark) -> None:
        if mark.time_us:
            # A time from a server's wrong clock would skip all that comes before it.
            latest = time.time_ns() // 1000 + _CLOCK_SLACK_US
            self.since = max(self.since or 1, min(mark.time_us, latest) - REWIND_US)
        seen = self._seen
        seen[mark.digest] = mark.time_us
        while len(seen) > _HELD_DIGESTS or (seen and next(iter(seen.values())) < (self.since or 0)):
            seen.popitem(last=False)
