"""Cuts a stream of JSON into messages: the lines of JSON Lines, or the items of one document."""

import gzip
import io
import itertools
import json
from collections.abc import Iterator
from typing import TypeAlias

from msgspec import Raw

from assay.errors import InputError
from assay.formats.decoding import Message, decode
from assay.limits import MAX_MESSAGE_BYTES, check_size

Stream: TypeAlias = io.BufferedReader | gzip.GzipFile


def split_messages(stream: Stream) -> Iterator[tuple[str, Message]]:
    """Each message with its place, such as "line 3"."""
    encoding = json.detect_encoding(stream.peek(4)[:4])
    # A byte that is not valid then fails the decoding of its own line, and of no other.
    with io.TextIOWrapper(stream, encoding, errors="surrogateescape") as text:
        lines = bounded_lines(text)
        head = _head(lines)
        filled = [line for line in head if line.strip()]
        if filled and not _is_object(filled[0]):
            try:
                yield from _document("".join(head))
                return
            except InputError:
                # Not one document. If its lines stand alone, it only began with a bad one.
                if 2 * sum(map(_is_object, filled)) < len(filled) - 1 or len(filled) == 1:
                    raise
        for number, line in enumerate(itertools.chain(head, lines), 1):
            if line.strip():
                yield f"line {number}", line


def bounded_lines(text: io.TextIOBase) -> Iterator[str]:
    """Lines, with any that is past the limit cut just past it."""
    while line := text.readline(MAX_MESSAGE_BYTES + 1):
        yield line
        while len(line) > MAX_MESSAGE_BYTES and not line.endswith("\n"):
            line = text.readline(MAX_MESSAGE_BYTES + 1)


def _head(lines: Iterator[str]) -> list[str]:
    """Up to the first line if it is a whole object. Otherwise, as much as a document may hold."""
    head, size, is_first = [], 0, True
    for line in lines:
        head.append(line)
        size += len(line)
        if is_first and line.strip():
            if _is_object(line):
                break
            is_first = False
        if size > MAX_MESSAGE_BYTES and len(head) > 1:
            break
    return head


def _is_object(line: str) -> bool:
    """By its outline alone: what is wrong inside it is that line's own error."""
    return line.lstrip().startswith("{") and line.rstrip().endswith("}")


def _document(text: str) -> list[tuple[str, Message]]:
    check_size(text)
    whole = decode(text, Raw)
    messages = decode(whole, list[Raw]) if text.lstrip().startswith("[") else [whole]
    return [(f"item {number}", message) for number, message in enumerate(messages, 1)]
