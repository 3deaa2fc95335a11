"""MinHash over pairs of words. Texts that share most of their pairs are likely to share a band."""

import zlib
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

_MULTIPLIERS = np.random.default_rng(0).integers(2**63, size=60, dtype=np.uint64) | np.uint64(1)
_TEXTS_AT_ONCE = 256


class Pairs(NamedTuple):
    """The hashes of the pairs of several texts, end to end, and where those of each start."""

    hashes: NDArray[np.uint64]
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        """For texts whose words are divided by spaces. A lone word stands for a pair."""
        pairs: list[int] = []
        starts = []
        for text in texts:
            words = text.encode(errors="replace").split()
            starts.append(len(pairs))
            pairs += map(zlib.crc32, map(b" ".join, pairwise(words) if words[1:] else [words]))
        return cls(np.array(pairs, np.uint64) + np.uint64(1), np.array(starts, np.int64))

    def bands(self, count: int, hashes_per_band: int) -> NDArray[np.uint64]:
        """[text, band]"""
        least = [
            np.minimum.reduceat(self.hashes * multiplier, self.starts)
            for multiplier in _MULTIPLIERS[: count * hashes_per_band]
        ]
        return np.asarray(np.reshape(least, (count, hashes_per_band, -1)).sum(axis=1).T)

    def bits(self, count: int) -> NDArray[np.uint8]:
        """[text, byte]. Each pair sets one of `count` bits, the same one in any text."""
        found = np.zeros((len(self.starts), count), np.bool_)
        texts = np.repeat(np.arange(len(found)), np.diff(self.starts, append=len(self.hashes)))
        found[texts, self.hashes % count] = True
        return np.packbits(found, axis=1)


def bands(texts: Sequence[str], count: int, hashes_per_band: int) -> NDArray[np.uint64]:
    """`Pairs.bands` for any number of texts, in little memory."""
    found = np.empty((len(texts), count), np.uint64)
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        some = slice(first, first + _TEXTS_AT_ONCE)
        found[some] = Pairs.of(texts[some]).bands(count, hashes_per_band)
    return found
