"""Hashed byte n-grams, computed for many texts at once."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from assay.arrays import Tensors
from assay.features.base import Extractor, FeatureSet, Inputs
from assay.features.batch import cleaned
from assay.features.cleaning import Cleaning
from assay.item import Item

# The hash is part of the bundle format: a bundle's weights are indexed by it.
MULTIPLIER = np.uint32(2654435761)
# Enough to share the fixed cost of a call to NumPy, and few enough to stay in the CPU's cache.
_UNITS_AT_ONCE = 8_000
# Their numbers fit in the bits that the widest hash leaves.
_TEXTS_AT_ONCE = 256

type _Ids = NDArray[np.uint32]
type _Units = NDArray[np.unsignedinteger]


class Hashed(FeatureSet, frozen=True):
    """Gives rows of `ids` for all texts end to end, and in `offsets` where each text's start.

    A text's part of `ids` holds each of its runs once, in ascending order, among zeros. Counted
    every time, a row of dots or one emoji would outweigh all the words.
    """

    reads = "text"

    def parts(self, tensors: Tensors) -> Iterator[Tensors]:
        ids, offsets = tensors["ids"], tensors["offsets"]
        if len(ids) <= _UNITS_AT_ONCE:
            yield tensors
            return
        for first, end in _groups(offsets.tolist()):
            own = offsets[first : end + 1]
            yield {"ids": ids[own[0] : own[-1]], "offsets": own - own[0]}


class Ngrams(Hashed, frozen=True, tag="ngrams"):
    """A unit is a byte."""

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
        lengths = range(self.shortest, self.longest + 1)
        gap = "\0" * gap_for(lengths)
        texts = [f" {text} {gap}".encode() for text in cleaned(items, self.cleaning)]
        return hashed_runs(texts, np.dtype(np.uint8), lengths, self.bits)


def gap_for(lengths: range) -> int:
    """How many zeros must end each text, so that no run reaches into the next."""
    return max(1, lengths[-1] - 1)


def hashed_runs(
    texts: Sequence[bytes], unit: np.dtype[np.unsignedinteger], lengths: range, bits: int
) -> Inputs:
    """Each text is the bytes of its units, and then of its gap."""
    width, longest = unit.itemsize, lengths[-1]
    sizes = [len(text) // width for text in texts]
    starts = [0, *accumulate(sizes)]
    values = np.frombuffer(b"".join([*texts, bytes(longest * width)]), unit)
    parts = []
    for first, end in _groups(starts):
        own = values[starts[first] : starts[end] + longest]
        if sizes[first] > _UNITS_AT_ONCE:
            parts.append(_of_long_text(own, lengths, bits))
            sizes[first] = len(parts[-1]) // len(lengths)
        else:
            parts.append(_each_once(_hashes(own, lengths, bits), sizes[first:end], bits))
    ids = parts[0] if len(parts) == 1 else np.concatenate([np.empty(0, np.uint32), *parts])
    tensors: Tensors = {
        "ids": ids.view(np.int32).reshape(-1, len(lengths)),
        "offsets": np.array([0, *accumulate(sizes)], np.int64),
    }
    return Inputs(np.arange(len(texts)), tensors)


def _groups(offsets: list[int]) -> Iterator[tuple[int, int]]:
    """The first text and the end of each run that can be worked on at once. A long one is alone."""
    first = 0
    while first < len(offsets) - 1:
        fitting = bisect_right(offsets, offsets[first] + _UNITS_AT_ONCE, first) - 1
        end = min(max(fitting, first + 1), first + _TEXTS_AT_ONCE)
        yield first, end
        first = end


def _hashes(units: _Units, lengths: range, bits: int) -> _Ids:
    """[length, start]. The last `units`, as many as the longest run has, start none."""
    values, count = units.astype(np.uint32), len(units) - lengths[-1]
    rolling = np.empty((lengths[-1], count), np.uint32)
    before = np.multiply(values[:count], MULTIPLIER, rolling[0])
    for last in range(1, lengths[-1]):
        before = np.add(before, values[last : count + last], rolling[last])
        before *= MULTIPLIER
    hashes = rolling[lengths.start - 1 :]
    hashes >>= 32 - bits
    # A run that starts in a gap gets id 0, which never has a weight.
    hashes *= np.sign(values[:count])
    return hashes


def _each_once(hashes: _Ids, sizes: list[int], bits: int) -> _Ids:
    """With the number of its text above each hash, one sort serves several texts."""
    if len(sizes) > 1:
        hashes |= (np.arange(len(sizes), dtype=np.uint32) << bits).repeat(sizes)
    keys = hashes.reshape(-1)
    keys.sort()
    is_new = keys[1:] != keys[:-1]
    keys &= 2**bits - 1
    keys[1:] *= is_new
    return keys


def _of_long_text(units: _Units, lengths: range, bits: int) -> _Ids:
    """Ticks each id off, a window at a time, so that time is linear and memory is flat."""
    is_seen = np.zeros(2**bits, np.bool_)
    for start in range(0, len(units) - lengths[-1], _UNITS_AT_ONCE):
        window = units[start : start + _UNITS_AT_ONCE + lengths[-1]]
        is_seen[_hashes(window, lengths, bits)] = True
    ids = is_seen.nonzero()[0].astype(np.uint32)
    return np.concatenate([np.zeros(-len(ids) % len(lengths), np.uint32), ids])
