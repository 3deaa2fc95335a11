"""Hashed byte n-grams, computed for a whole batch at once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from assay.features.base import Extractor, FeatureSet, Inputs
from assay.features.cleaning import CLEANERS, Cleaning
from assay.item import Item

# The hash is part of the bundle format: a bundle's weights are indexed by it.
_MULTIPLIER = np.uint32(2654435761)


class Ngrams(FeatureSet, frozen=True, tag="ngrams"):
    """Gives `ids` [n-gram length, byte] for all texts end to end, and each text's `offsets`.

    Texts are padded with NUL bytes, so that no n-gram reaches into the next one.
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
        padding = "\0" * (self.longest - 1)
        texts = [f" {clean(item.wording)} {padding}".encode() for item in items]
        offsets = np.cumsum([0, *map(len, texts)], dtype=np.int64)
        count = int(offsets[-1])
        values = np.frombuffer(b"".join([*texts, padding.encode()]), np.uint8).astype(np.uint32)
        is_text = values[:count] != 0

        ids = np.empty((self.longest - self.shortest + 1, count), np.uint32)
        rolling = np.zeros(count, np.uint32)
        for length in range(1, self.longest + 1):
            rolling += values[length - 1 : count + length - 1]
            rolling *= _MULTIPLIER
            if length >= self.shortest:
                np.right_shift(rolling, 32 - self.bits, out=ids[length - self.shortest])
        # An n-gram that starts in the padding gets id 0, which never has a weight.
        ids *= is_text
        return Inputs(np.arange(len(items)), {"ids": ids.view(np.int32), "offsets": offsets})
