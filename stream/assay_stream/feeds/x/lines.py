"""Cuts a stream into lines, wherever its chunks end."""

from assay.limits import MAX_MESSAGE_BYTES


class Lines:
    """A line that is past the limit is cut just past it."""

    def __init__(self) -> None:
        self._open = bytearray()

    def ended_by(self, chunk: bytes) -> list[bytes]:
        *ends, start = chunk.split(b"\n")
        lines = []
        for end in ends:
            self._extend(end)
            lines.append(bytes(self._open).removesuffix(b"\r"))
            self._open.clear()
        self._extend(start)
        return lines

    def rest(self) -> list[bytes]:
        return self.ended_by(b"\n") if self._open else []

    def _extend(self, part: bytes) -> None:
        self._open += part[: MAX_MESSAGE_BYTES + len(b" \r") - len(self._open)]
