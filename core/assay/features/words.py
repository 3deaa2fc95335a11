"""Hashed words, and runs of words."""

import re
import zlib
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from assay.features.base import Extractor, Inputs
from assay.features.batch import cleaned
from assay.features.cleaning import Cleaning
from assay.features.ngrams import Hashed, gap_for, hashed_runs
from assay.item import Item

# In UTF-8: a word, or one mark of punctuation.
_TOKEN = re.compile(rb"[\w\x80-\xff]+|\S")


class Words(Hashed, frozen=True, tag="words"):
    """A unit is a word."""

    cleaning: Cleaning = "light"
    longest: Annotated[int, Meta(ge=1, le=4)] = 2
    bits: Annotated[int, Meta(ge=8, le=24)] = 20

    def extractor(self, folder: Path) -> Extractor:
        return self.extract

    def extract(self, items: Sequence[Item]) -> Inputs:
        lengths = range(1, self.longest + 1)
        gap = [0] * gap_for(lengths)
        texts = [
            array("I", [*map(zlib.crc32, _TOKEN.findall(text.encode())), *gap]).tobytes()
            for text in cleaned(items, self.cleaning)
        ]
        return hashed_runs(texts, np.dtype(np.uint32), lengths, self.bits)
