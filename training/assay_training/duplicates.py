"""Finds texts that repeat, exactly or nearly."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from assay import Item, minhash
from assay.arrays import Indices, Mask
from assay.features.cleaning import CLEANERS

_WORD = re.compile(r"[^\W_]+")
_ASCII_WORDS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
# MinHash over pairs of words. Texts that share 80% of their pairs meet in some band 99 times in
# 100, and texts that share 30% do so 3 times in 100.
_BANDS, _HASHES_PER_BAND = 12, 5


def text_key(item: Item) -> str:
    """The text without case, links, mentions or punctuation. Texts with one key are repeats."""
    return " ".join(plain_words(item.text or item.wording)) or item.wording


def plain_words(text: str) -> list[str]:
    text = CLEANERS["plain"](text)
    if text.isascii():
        # The same words, several times faster.
        return text.encode().translate(_ASCII_WORDS).decode().split()
    return _WORD.findall(text)


def near_duplicate_sets(keys: Sequence[str]) -> Indices:
    """A number for each text, which it shares with its near-duplicates."""
    bands = _bands(keys)
    _, first, inverse = np.unique(bands.ravel(), return_index=True, return_inverse=True)
    edges = np.repeat(np.arange(len(keys)), _BANDS), first[inverse] // _BANDS
    graph = coo_array((np.ones(bands.size, np.bool_), edges), shape=(len(keys), len(keys)))
    return np.asarray(connected_components(graph, directed=False)[1], np.intp)


def nearly_among(keys: Sequence[str], others: Sequence[str]) -> Mask:
    """Which of `keys` are near-duplicates of one of `others`: directly, not through a chain."""
    if not keys:
        return np.zeros(0, np.bool_)
    return np.asarray(np.isin(_bands(keys), _bands(others)).any(axis=1))


def _bands(keys: Sequence[str]) -> NDArray[np.uint64]:
    return minhash.bands(keys, _BANDS, _HASHES_PER_BAND)
