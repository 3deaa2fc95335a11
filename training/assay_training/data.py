"""Labelled files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias, cast, get_args

from msgspec import Struct

from assay import Item
from assay.errors import InputError
from assay.formats.decoding import decode
from assay.formats.files import Rejected, read_records
from assay.formats.messages import Message, read_message

Split: TypeAlias = Literal["train", "dev", "test"]

_LABELS = {"fake": True, "real": False, "unverified": None, "": None}


class Example(NamedTuple):
    """`fake` is None for a row that is unverified or has no label."""

    item: Item
    fake: bool | None
    split: Split | None
    group: str | None
    source: Path


class _Annotation(Struct):
    label: str | int | bool | None = None
    split: str | None = None
    group: str | int | None = None


def read_examples(path: Path) -> Iterator[Example | Rejected]:
    def read(raw: Message) -> Example | None:
        item = read_message(raw)
        if item is None:
            return None
        marks = decode(raw, _Annotation)
        group = None if marks.group in (None, "") else str(marks.group)
        return Example(item, _is_fake(marks.label), _split(marks.split), group, path)

    return read_records(path, read)


def _is_fake(label: str | int | None) -> bool | None:
    name = "" if label is None else str(label).strip().lower()
    if name not in _LABELS:
        # Data sets disagree on whether 1, or "true", marks the fake ones.
        raise InputError(f"expected 'fake', 'real' or 'unverified', got {name[:40]!r}", "label")
    return _LABELS[name]


def _split(split: str | None) -> Split | None:
    name = (split or "").strip().lower()
    if name and name not in get_args(Split):
        raise InputError(f"expected 'train', 'dev' or 'test', got {name[:40]!r}", "split")
    return cast("Split", name) or None
