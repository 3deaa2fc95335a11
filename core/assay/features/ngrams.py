"""Hashed byte n-grams, computed for many texts at once."""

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

type _Ids = NDArray[np.uint32]


class Hashed(FeatureSet, frozen=True):
    """Gives `ids` [unit, length of run] for all texts end to end, and each text's `offsets`.

    A text's part of `ids` holds each of its runs once, in ascending order, among zeros. Counted
    every time, a row of dots or one emoji would outweigh all the words.
    """

    reads = "text"

    def parts(self, tensors: Tensors) -> Iterator[Tensors]:
        ids, offsets = tensors["ids"], tensors["offsets"]
        if len(ids) <= _UNITS_AT_ONCE:
            yield tensors
            return
        step = _texts_at_once(len(offsets) - 1, len(ids))
        for first in range(0, len(offsets) - 1, step):
            own = offsets[first : first + step + 1]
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
    width = unit.itemsize
    sizes = [len(text) // width for text in texts]
    offsets = [0, *accumulate(sizes)]
    values = np.frombuffer(b"".join([*texts, bytes(lengths[-1] * width)]), unit)
    ids = np.empty((offsets[-1], len(lengths)), np.uint32)
    # A text's number must fit in the bits that the hash leaves.
    step = min(_texts_at_once(len(texts), offsets[-1]), 2 ** (32 - bits))
    for first in range(0, len(texts), step):
        start, end = offsets[first], offsets[min(first + step, len(texts))]
        hashes = _hashes(values[start : end + lengths[-1]].astype(np.uint32), lengths, bits)
        _each_once(hashes, sizes[first : first + step], bits, ids[start:end].reshape(-1))
    tensors: Tensors = {"ids": ids.view(np.int32), "offsets": np.array(offsets, np.int64)}
    return Inputs(np.arange(len(texts)), tensors)


def _texts_at_once(texts: int, units: int) -> int:
    return 1 + _UNITS_AT_ONCE * texts // (units + 1)


def _hashes(values: _Ids, lengths: range, bits: int) -> _Ids:
    """[length, start]. The last `values`, as many as the longest run has, start none."""
    count = len(values) - lengths[-1]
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


def _each_once(hashes: _Ids, sizes: list[int], bits: int, out: _Ids) -> None:
    """With the number of its text above each hash, one sort serves several texts."""
    if len(sizes) > 1:
        hashes |= (np.arange(len(sizes), dtype=np.uint32) << bits).repeat(sizes)
    keys = hashes.reshape(-1)
    keys.sort()
    np.bitwise_and(keys, 2**bits - 1, out)
    out[1:] *= keys[1:] != keys[:-1]
