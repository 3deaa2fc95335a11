"""MinHash over pairs of words. Texts that share most of their pairs are likely to share a band."""

import zlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

_MULTIPLIERS = np.random.default_rng(0).integers(2**63, size=60, dtype=np.uint64) | np.uint64(1)
_TEXTS_AT_ONCE = 256


def bands(texts: Sequence[str], count: int, hashes_per_band: int) -> NDArray[np.uint64]:
    """[text, band], for texts whose words are divided by spaces."""
    multipliers = _MULTIPLIERS[: count * hashes_per_band]
    least = np.empty((len(texts), len(multipliers)), np.uint64)
    for first in range(0, len(texts), _TEXTS_AT_ONCE):
        pairs: list[int] = []
        starts = []
        for text in texts[first : first + _TEXTS_AT_ONCE]:
            words = text.encode(errors="replace").split()
            starts.append(len(pairs))
            pairs += map(zlib.crc32, map(b" ".join, pairwise(words) if words[1:] else [words]))
        hashes, offsets = np.array(pairs, np.uint64) + np.uint64(1), np.array(starts)
        for column, multiplier in enumerate(multipliers):
            smallest = np.minimum.reduceat(hashes * multiplier, offsets)
            least[first : first + _TEXTS_AT_ONCE, column] = smallest
    return np.asarray(least.reshape(len(texts), count, hashes_per_band).sum(axis=2))
