"""A transformer's token ids, for passages spread over the whole text."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta
from tokenizers import Tokenizer

from assay.arrays import Indices, Tensors
from assay.features.base import Extractor, FeatureSet, Inputs
from assay.features.cleaning import CLEANERS, Cleaning
from assay.item import Item

TOKENIZER_FILE = "tokenizer.json"
# English prose averages a little under this, so a passage fills its tokens.
_CHARS_PER_TOKEN = 5


class Tokens(FeatureSet, frozen=True, tag="tokens"):
    """Gives `input_ids` and `attention_mask` [passage, token], padded on the right."""

    reads = "text"

    cleaning: Cleaning = "light"
    max_tokens: Annotated[int, Meta(ge=8, le=512)] = 64
    max_passages: Annotated[int, Meta(ge=1)] = 8

    def extractor(self, folder: Path) -> Extractor:
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        tokenizer.enable_truncation(self.max_tokens)
        tokenizer.no_padding()
        return partial(self._extract, tokenizer)

    def passages(self, text: str) -> list[str]:
        """Evenly spaced, from the first word to the last."""
        width = self.max_tokens * _CHARS_PER_TOKEN
        count = min(self.max_passages, round(len(text) / width))
        if count <= 1:
            return [text[: 2 * width]]
        starts = [index * (len(text) - width) // (count - 1) for index in range(1, count)]
        return [text[:width]] + [text[start : start + width].split(" ", 1)[-1] for start in starts]

    def _extract(self, tokenizer: Tokenizer, items: Sequence[Item]) -> Inputs:
        clean = CLEANERS[self.cleaning]
        passages = [self.passages(clean(item.wording)) for item in items]
        encodings = tokenizer.encode_batch_fast([text for texts in passages for text in texts])
        lengths = np.array([len(encoding) for encoding in encodings], np.int64)
        mask = np.arange(lengths.max(initial=0)) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = [token for encoding in encodings for token in encoding.ids]
        owners = np.repeat(np.arange(len(items)), [len(texts) for texts in passages])
        return Inputs(owners, {"input_ids": ids, "attention_mask": mask.astype(np.int64)})


def take_passages(tensors: Tensors, rows: Indices) -> Tensors:
    """Some rows, without the padding that only the others needed."""
    width = tensors["attention_mask"][rows].sum(axis=1).max()
    return {name: tensor[rows, :width] for name, tensor in tensors.items()}


def by_length(tensors: Tensors, size: int) -> list[Indices]:
    """Groups of at most `size` rows of like length, which waste little work on padding."""
    order = np.argsort(tensors["attention_mask"].sum(axis=1), kind="stable")
    return [order[start : start + size] for start in range(0, len(order), size)]
