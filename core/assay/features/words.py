"""Hashed words, and runs of words."""

import string
import zlib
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

_NOT_MARKS = f"{string.ascii_letters}{string.digits}_{string.whitespace}".encode()
_NOT_MARKS += bytes(range(0x80, 0x100))


class Words(Hashed, frozen=True, tag="words"):
    """A unit is a word."""

    cleaning: Cleaning = "light"
    longest: Annotated[int, Meta(ge=1, le=4)] = 2
    bits: Annotated[int, Meta(ge=8, le=24)] = 20

    def extractor(self, folder: Path) -> Extractor:
        return self.extract

    def extract(self, items: Sequence[Item]) -> Inputs:
        lengths = range(1, self.longest + 1)
        gap = bytes(4 * gap_for(lengths))
        texts = [
            np.fromiter(map(zlib.crc32, _tokens(text.encode())), np.uint32).tobytes() + gap
            for text in cleaned(items, self.cleaning)
        ]
        return hashed_runs(texts, np.dtype(np.uint32), lengths, self.bits)


def _tokens(text: bytes) -> list[bytes]:
    """Words, and single marks of punctuation. A regular expression takes twice as long."""
    for mark in set(text.translate(None, _NOT_MARKS)):
        text = text.replace(b"%c" % mark, b" %c " % mark)
    return text.split()
