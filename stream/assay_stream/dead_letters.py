"""How a message that cannot be read is kept whole, and how it is got back."""

from collections.abc import Iterator, Sequence

import msgspec

from assay.errors import InputError
from assay_stream.pipeline import Incoming
from assay_stream.sending import Outgoing
from assay_stream.writer import OversizeError, size_of

ERROR, ORIGIN, PART = "assay.error", "assay.origin", "assay.part"

# Half of what a topic takes by default, so that one refusal is nearly always enough.
_LARGEST_PART = 512 * 1024
_SMALLEST_PART = 512
_Packed = tuple[bytes | None, bytes | None, list[tuple[str, bytes]]]


class Packer:
    """Makes one batch's dead letters: whole at first, and in parts once the topic refuses them."""

    def __init__(self, topic: str, letters: Sequence[tuple[Incoming, str]]) -> None:
        self._topic = topic
        self._letters = letters
        self._part_bytes: int | None = None

    def records(self) -> Iterator[Outgoing]:
        for message, error in self._letters:
            own = _own_headers(message.headers)
            cause = [
                (ERROR, error.encode(errors="replace")),
                (ORIGIN, message.origin.encode()),
            ]
            whole = Outgoing(self._topic, message.value, message.key, own + cause)
            if self._part_bytes is None or size_of(whole) < self._part_bytes:
                yield whole
                continue
            # The key and the headers may be what is large, so they are cut up too.
            packed = msgspec.msgpack.encode((message.key, message.value, own))
            starts = range(0, len(packed), self._part_bytes)
            for number, start in enumerate(starts, 1):
                headers = [*cause, (PART, f"{number}/{len(starts)}".encode())]
                part = packed[start : start + self._part_bytes]
                yield Outgoing(self._topic, part, message.origin.encode(), headers)

    def shrink(self, refusal: OversizeError) -> None:
        """Raise `refusal` if smaller parts cannot help."""
        size = min(size_of(refusal.record) // 2, _LARGEST_PART)
        if refusal.record.topic != self._topic or size < _SMALLEST_PART:
            raise refusal
        self._part_bytes = size


class Unpacker:
    """Takes the records of the dead-letter topic in order, and gives back the messages."""

    def __init__(self, topic: str) -> None:
        self._topic = topic
        self._parts: dict[bytes | None, list[bytes]] = {}

    def message(self, letter: Incoming) -> Outgoing | None:
        """The message as it was, for `topic`. None while parts of it are still to come."""
        headers = dict(letter.headers)
        if not (place := headers.get(PART)):
            return Outgoing(self._topic, letter.value, letter.key, _own_headers(letter.headers))
        number, _, count = place.partition(b"/")
        if number == b"1":
            self._parts[letter.key] = []
        self._parts.setdefault(letter.key, []).append(letter.value or b"")
        if number != count:
            return None
        parts = self._parts.pop(letter.key)
        if str(len(parts)).encode() != count:
            raise InputError("some of its parts are gone from the topic")
        key, value, own = msgspec.msgpack.decode(b"".join(parts), type=_Packed)
        return Outgoing(self._topic, value, key, own)


def _own_headers(headers: Sequence[tuple[str, bytes | None]]) -> list[tuple[str, bytes]]:
    """kafka-python reads a header with no value, but refuses to write one."""
    return [(name, value or b"") for name, value in headers if name not in (ERROR, ORIGIN, PART)]
