"""Porter stems without stop words: as a bag of n-grams, or in their order."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Self

import msgspec
import numpy as np
from msgspec import Meta, Struct
from Stemmer import Stemmer

from assay.arrays import Tensors
from assay.features.bag import HASH_BITS, Bag, Indexed, bag
from assay.features.base import Extractor, Inputs, in_parts
from assay.features.batch import cleaned
from assay.features.cleaning import Cleaning
from assay.features.ngrams import MULTIPLIER
from assay.item import Item
from assay.passages import padded

LEXICON_FILE = "lexicon.json"
WORD = re.compile(r"[^\W_]+")
_SEQUENCES_PER_CALL = 128


class Lexicon(Struct, frozen=True):
    stop_words: frozenset[str]
    lemmas: dict[str, str]

    @classmethod
    def read(cls, folder: Path) -> Self:
        return msgspec.json.decode((folder / LEXICON_FILE).read_bytes(), type=cls)

    def ids(self, words: Iterable[str]) -> dict[str, int]:
        """The hashed stem of each lower-case word that is not a stop word."""
        kept = [word for word in words if word not in self.stop_words]
        # A new one each time, since threads cannot share a stemmer.
        stems = Stemmer("porter", 0).stemWords([self.lemmas.get(word, word) for word in kept])
        return {word: zlib.crc32(stem.encode()) for word, stem in zip(kept, stems, strict=True)}

    def stems(self, cleaning: Cleaning, items: Sequence[Item]) -> list[list[int]]:
        texts = [WORD.findall(text.lower()) for text in cleaned(items, cleaning)]
        ids = self.ids(set(chain.from_iterable(texts)))
        return [[ids[word] for word in words if word in ids] for words in texts]


class Terms(Bag, frozen=True, tag="terms"):
    reads = "text"

    cleaning: Cleaning = "light"
    stop_words: bool = True
    lemmas: bool = False
    longest: Annotated[int, Meta(ge=1, le=4)] = 1
    # Gives log(1 + count).
    sublinear: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.weighting == "glove" and self.longest > 1:
            raise ValueError("GloVe has vectors for single words: set `longest = 1`")

    def extractor(self, folder: Path) -> Extractor:
        return partial(self._extract, Lexicon.read(folder))

    def _extract(self, lexicon: Lexicon, items: Sequence[Item]) -> Inputs:
        texts = lexicon.stems(self.cleaning, items)
        stems = np.fromiter(chain.from_iterable(texts), np.uint32)
        rows = np.repeat(np.arange(len(items)), [len(text) for text in texts])
        runs, keys = stems, [rows << HASH_BITS | stems]
        for more in range(1, self.longest):
            runs = runs[:-1] * MULTIPLIER + stems[more:]
            keys.append((rows[more:] << HASH_BITS | runs)[rows[more:] == rows[:-more]])
        distinct, counts = np.unique(np.concatenate(keys), return_counts=True)
        values = np.log1p(counts) if self.sublinear else counts
        return bag(distinct >> HASH_BITS, distinct % 2**HASH_BITS, values, len(items))


class StemSequence(Indexed, frozen=True, tag="sequence"):
    """Gives `input_ids` and `attention_mask` [item, stem] for a text's first stems."""

    reads = "text"

    cleaning: Cleaning = "light"
    stop_words: bool = True
    lemmas: bool = False
    max_words: Annotated[int, Meta(ge=1, le=5_000)] = 100

    def extractor(self, folder: Path) -> Extractor:
        return partial(self._extract, Lexicon.read(folder))

    def parts(self, tensors: Tensors) -> Iterator[Tensors]:
        return in_parts(tensors, _SEQUENCES_PER_CALL)

    def _extract(self, lexicon: Lexicon, items: Sequence[Item]) -> Inputs:
        # A text of stop words alone is read as one unknown word.
        texts = [text[: self.max_words] or [0] for text in lexicon.stems(self.cleaning, items)]
        return Inputs(np.arange(len(items)), padded(texts))
