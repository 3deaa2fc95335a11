"""A transformer's token ids, for passages spread over the whole text."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta
from tokenizers import Tokenizer

from assay.features.base import Extractor, FeatureSet, Inputs
from assay.features.batch import cleaned
from assay.features.cleaning import Cleaning
from assay.item import Item
from assay.passages import padded

TOKENIZER_FILE = "tokenizer.json"
# English prose averages a little under this, so a passage fills its tokens.
_CHARS_PER_TOKEN = 5


class Tokens(FeatureSet, frozen=True, tag="tokens"):
    """Gives `input_ids` and `attention_mask` [passage, token], padded on the right."""

    reads = "text"
    shared = False  # The tokenizer comes with the model.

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
        passages = [self.passages(text) for text in cleaned(items, self.cleaning)]
        encodings = tokenizer.encode_batch_fast([text for texts in passages for text in texts])
        owners = np.repeat(np.arange(len(items)), [len(texts) for texts in passages])
        return Inputs(owners, padded([encoding.ids for encoding in encodings]))
