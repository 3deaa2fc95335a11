"""Hashed words, and runs of words."""

import re
import zlib
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from assay.features.base import Extractor, FeatureSet, Inputs
from assay.features.batch import cleaned
from assay.features.cleaning import Cleaning
from assay.features.ngrams import hashed_runs
from assay.item import Item

# In UTF-8: a word, or one mark of punctuation.
_TOKEN = re.compile(rb"[\w\x80-\xff]+|\S")


class Words(FeatureSet, frozen=True, tag="words"):
    """Gives what `Ngrams` gives, with a word in the place of each byte."""

    reads = "text"

    cleaning: Cleaning = "light"
    longest: Annotated[int, Meta(ge=1, le=4)] = 2
    bits: Annotated[int, Meta(ge=8, le=24)] = 20

    def extractor(self, folder: Path) -> Extractor:
        return self.extract

    def extract(self, items: Sequence[Item]) -> Inputs:
        texts = [
            array("I", map(zlib.crc32, _TOKEN.findall(text.encode()))).tobytes()
            for text in cleaned(items, self.cleaning)
        ]
        return hashed_runs(texts, np.uint32, range(1, self.longest + 1), self.bits)
