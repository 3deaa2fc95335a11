"""Finds texts that repeat, exactly or nearly."""

import re
import zlib
from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from assay import Item
from assay.arrays import Indices
from assay.features.cleaning import CLEANERS

_WORD = re.compile(r"[^\W_]+")
# MinHash over pairs of words. Texts that share 80% of their pairs meet in some band 99 times in
# 100, and texts that share 30% do so 3 times in 100.
_BANDS, _HASHES_PER_BAND = 12, 5
_MULTIPLIERS = np.random.default_rng(0).integers(2**63, size=60, dtype=np.uint64) | np.uint64(1)


def text_key(item: Item) -> str:
    """The text without case, links, mentions or punctuation. Texts with one key are repeats."""
    return " ".join(_WORD.findall(CLEANERS["plain"](item.text or item.wording))) or item.wording


def near_duplicate_sets(keys: Sequence[str]) -> Indices:
    """A number for each text, which it shares with its near-duplicates."""
    bands = np.array([_bands(key) for key in keys]).reshape(len(keys), _BANDS)
    _, first, inverse = np.unique(bands.ravel(), return_index=True, return_inverse=True)
    edges = np.repeat(np.arange(len(keys)), _BANDS), first[inverse] // _BANDS
    graph = coo_array((np.ones(bands.size, np.bool_), edges), shape=(len(keys), len(keys)))
    return np.asarray(connected_components(graph, directed=False)[1], np.intp)


def _bands(key: str) -> list[int]:
    words = key.encode(errors="replace").split()
    pairs = [b" ".join(words[start : start + 2]) for start in range(max(1, len(words) - 1))]
    hashes = np.array([zlib.crc32(pair) for pair in pairs], np.uint64) + np.uint64(1)
    least = (hashes[:, None] * _MULTIPLIERS).min(axis=0)
    return list(least.reshape(_BANDS, _HASHES_PER_BAND).sum(axis=1))
