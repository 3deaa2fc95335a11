"""Hashed byte n-grams, computed for a whole batch at once."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from assay.arrays import Tensors
from assay.features.base import Extractor, FeatureSet, Inputs
from assay.features.cleaning import CLEANERS, Cleaning
from assay.item import Item

# The hash is part of the bundle format: a bundle's weights are indexed by it.
MULTIPLIER = np.uint32(2654435761)


class Ngrams(FeatureSet, frozen=True, tag="ngrams"):
    """Gives `ids` [byte, n-gram length] for all texts end to end, and each text's `offsets`.

    A text's part of `ids` holds each of its n-grams once, in ascending order, among zeros. Counted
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
        clean = CLEANERS[self.cleaning]
        # So that no n-gram reaches into the next text.
        padding = "\0" * max(1, self.longest - 1)
        texts = [f" {clean(item.wording)} {padding}".encode() for item in items]
        values = np.frombuffer(b"".join([*texts, padding.encode()]), np.uint8).astype(np.uint32)
        offsets = [0, *accumulate(map(len, texts))]
        return hashed_runs(values, offsets, range(self.shortest, self.longest + 1), self.bits)


def hashed_runs(
    values: NDArray[np.uint32], offsets: list[int], lengths: range, bits: int
) -> Inputs:
    """`values` has the texts end to end. Zeros pad each of them, and the whole once more."""
    count = offsets[-1]
    is_text = values[:count] != 0
    ids = np.empty((count, len(lengths)), np.uint32)
    rolling = np.zeros(count, np.uint32)
    for length in range(1, lengths.stop):
        rolling += values[length - 1 : count + length - 1]
        rolling *= MULTIPLIER
        if length in lengths:
            # A run that starts in the padding gets id 0, which never has a weight.
            ids[:, length - lengths.start] = (rolling >> (32 - bits)) * is_text
    _keep_each_once(ids.reshape(-1), [offset * len(lengths) for offset in offsets])
    tensors: Tensors = {"ids": ids.view(np.int32), "offsets": np.array(offsets, np.int64)}
    return Inputs(np.arange(len(offsets) - 1), tensors)


def _keep_each_once(ids: NDArray[np.uint32], bounds: list[int]) -> None:
    for start, end in pairwise(bounds):
        ids[start:end].sort()
    # The padding sorts to the front of each text, so none is compared with its neighbour's ids.
    ids[1:] *= ids[1:] != ids[:-1]
