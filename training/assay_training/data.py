"""Labelled files."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias, cast, get_args

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from assay import Item
from assay.arrays import Indices, Mask
from assay.errors import InputError
from assay.formats.decoding import Message, decode
from assay.formats.files import Rejected, read_records
from assay.formats.messages import read_message

Split: TypeAlias = Literal["train", "dev", "test"]
SetNames: TypeAlias = NDArray[np.str_]

_LABELS = {"fake": True, "real": False, "unverified": None, "": None}
_ERRORS_SHOWN = 10


class Example(NamedTuple):
    """`fake` is None for a row that is unverified or has no label."""

    item: Item
    fake: bool | None
    split: Split | None
    group: str | None
    source: Path
    # What the data set itself says of the row, such as its outlet's leaning. Never a feature.
    label_original: str = ""


class _Annotation(Struct):
    label: str | int | bool | None = None
    split: str | None = None
    group: str | int | None = None
    label_original: object = None


def read_examples(path: Path) -> Iterator[Example | Rejected]:
    def read(raw: Message) -> Example | None:
        item = read_message(raw)
        if item is None:
            return None
        marks = decode(raw, _Annotation)
        group = None if marks.group in (None, "") else str(marks.group)
        original = marks.label_original if isinstance(marks.label_original, str) else ""
        return Example(item, _is_fake(marks.label), _split(marks.split), group, path, original)

    return read_records(path, read)


def read_labelled(paths: Iterable[Path]) -> dict[Path, list[Example]]:
    """Every row of each file, or an error that lists the rows that cannot be read."""
    entries = {path: list(read_examples(path)) for path in dict.fromkeys(paths)}
    bad = [str(e) for found in entries.values() for e in found if isinstance(e, Rejected)]
    if bad:
        more = [f"and {len(bad) - _ERRORS_SHOWN:,} more"] if len(bad) > _ERRORS_SHOWN else []
        lines = ["nothing was trained. Mend or remove these first:", *bad[:_ERRORS_SHOWN], *more]
        raise InputError("\n  ".join(lines))
    return {path: [e for e in found if isinstance(e, Example)] for path, found in entries.items()}


def labels_of(rows: Iterable[Example]) -> Indices:
    """1 for fake, 0 for real."""
    return np.array([bool(row.fake) for row in rows], np.intp)


def set_name(path: Path) -> str:
    """A data set goes by its file's name, up to the first dot."""
    return path.name.partition(".")[0]


def set_names(rows: Iterable[Example]) -> SetNames:
    return np.array([set_name(row.source) for row in rows], np.str_)


def in_sets(names: SetNames, patterns: Sequence[str]) -> Mask:
    matching = [name for name in set(names.tolist()) if any(fnmatchcase(name, p) for p in patterns)]
    return np.isin(names, matching)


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
