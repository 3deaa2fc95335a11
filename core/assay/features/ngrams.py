"""Hashed byte n-grams, computed for a whole batch at once."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from assay.features.base import Extractor, FeatureSet, Inputs
from assay.features.batch import cleaned
from assay.features.cleaning import Cleaning
from assay.item import Item

# The hash is part of the bundle format: a bundle's weights are indexed by it.
MULTIPLIER = np.uint32(2654435761)
# A graph adds up a row far faster than it adds up rows.
_UNITS_PER_ROW = 8

type _Ids = NDArray[np.uint32]


class Ngrams(FeatureSet, frozen=True, tag="ngrams"):
    """Gives rows of `ids` for all texts end to end, and the `offsets` of each text's first row.

    A text's rows hold each of its n-grams once, in ascending order, among zeros. Counted
    every time, a row of dots or one emoji would outweigh all the words.
    """

    reads = "text"

    cleaning: Cleaning = "light"
    shortest: Annotated[int, Meta(ge=1, le=8)] = 1
    longest: Annotated[int, Meta(ge=1, le=8)] = 5
    bits: Annotated[int, Meta(ge=8, le=24)] = 20

    def __post_init__(self) -> None:
        if self.shortest > self.longest:
            raise ValueError("`shortest` must not exceed `longest`")

    def extractor(self, folder: Path) -> Extractor:
        return self.extract

    def extract(self, items: Sequence[Item]) -> Inputs:
        texts = [f" {text} ".encode() for text in cleaned(items, self.cleaning)]
        return hashed_runs(texts, np.uint8, range(self.shortest, self.longest + 1), self.bits)


def hashed_runs(
    texts: Sequence[bytes], unit: type[np.unsignedinteger], lengths: range, bits: int
) -> Inputs:
    """Each text is the bytes of a sequence of `unit`s."""
    # Zeros follow each text: enough that no run reaches the next one, and then up to a full row.
    width = np.dtype(unit).itemsize
    row, gap = _UNITS_PER_ROW * width, max(1, lengths[-1] - 1) * width
    rows = [-(-(len(text) + gap) // row) for text in texts]
    padded = [text.ljust(count * row, b"\0") for text, count in zip(texts, rows, strict=True)]
    values = np.frombuffer(b"".join(padded) + bytes(gap), unit).astype(np.uint32)
    offsets = np.array([0, *accumulate(rows)], np.int64)

    ids = _hashes(values, int(offsets[-1]) * _UNITS_PER_ROW, lengths, bits)
    distinct = _each_once(ids, rows, bits).reshape(-1, _UNITS_PER_ROW * len(lengths))
    return Inputs(np.arange(len(texts)), {"ids": distinct.view(np.int32), "offsets": offsets})


def _hashes(values: _Ids, count: int, lengths: range, bits: int) -> _Ids:
    """[length, start], for the first `count` starts."""
    rolling = np.empty((lengths[-1], count), np.uint32)
    before = np.multiply(values[:count], MULTIPLIER, rolling[0])
    for last in range(1, lengths[-1]):
        before = np.add(before, values[last : count + last], rolling[last])
        before *= MULTIPLIER
    ids = rolling[lengths.start - 1 :]
    ids >>= 32 - bits
    # A run that starts in the padding gets id 0, which never has a weight.
    ids *= np.minimum(values[:count], 1)
    return ids


def _each_once(ids: _Ids, rows: Sequence[int], bits: int) -> _Ids:
    """With the number of its text in each id's spare bits, one sort serves all the texts."""
    wide = np.uint32 if len(rows) << bits <= 2**32 else np.uint64
    keys: NDArray[Any] = ids.astype(wide, copy=False)
    if len(rows) > 1:
        keys |= (np.arange(len(rows), dtype=wide) << bits).repeat(rows).repeat(_UNITS_PER_ROW)
    keys = keys.reshape(-1)
    keys.sort()
    is_new = keys[1:] != keys[:-1]
    keys &= 2**bits - 1
    keys[1:] *= is_new
    return keys.astype(np.uint32, copy=False)
