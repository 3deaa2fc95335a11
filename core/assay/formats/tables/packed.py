"""Opens zip archives and spreadsheets, which must fit in memory, within their limits."""

import io
from collections.abc import Iterable
from zipfile import ZipInfo

from assay.errors import TooLargeError
from assay.formats.framing import Stream
from assay.limits import MAX_PACKED_BYTES, MAX_UNPACKED_BYTES

_REMEDY = "Unpack it or save it as CSV, which has no limit"


def load_packed(stream: Stream) -> io.BytesIO:
    content = stream.read(MAX_PACKED_BYTES + 1)
    if len(content) > MAX_PACKED_BYTES:
        raise TooLargeError(f"larger than {MAX_PACKED_BYTES >> 20} MB. {_REMEDY}")
    return io.BytesIO(content)


def check_unpacked(members: Iterable[ZipInfo]) -> None:
    """By the archive's own index, so that nothing is unpacked to find out."""
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
        raise TooLargeError(f"unpacks to over {MAX_UNPACKED_BYTES >> 20} MB. {_REMEDY}")
