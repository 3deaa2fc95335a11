"""One vector for each text, from a pretrained transformer that is never fine-tuned."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from assay.arrays import Tensors
from assay.features.base import Extractor, FeatureSet, Inputs, in_parts
from assay.features.cleaning import Cleaning
from assay.features.tokens import Tokens
from assay.graphs import TransformerGraph
from assay.item import Item

EMBEDDER_FOLDER = "embedder"
# A graph may compare each row with every training row.
_ROWS_PER_CALL = 128


class Embedding(FeatureSet, frozen=True, tag="embedding"):
    """Gives `values` [item, dimension]: the mean over the text's passages.

    Always from the int8 graph on a CPU. The classifiers were fitted to exactly those vectors.
    """

    reads = "text"

    # A model's name on the Hugging Face hub, or a folder. Scoring uses the bundle's own copy.
    pretrained: str
    pooling: Literal["mean", "first"] = "mean"
    cleaning: Cleaning = "light"
    max_tokens: Annotated[int, Meta(ge=8, le=512)] = 128
    max_passages: Annotated[int, Meta(ge=1)] = 1

    @property
    def tokens(self) -> Tokens:
        return Tokens(self.cleaning, self.max_tokens, self.max_passages)

    def extractor(self, folder: Path) -> Extractor:
        own = folder / EMBEDDER_FOLDER
        return partial(_extract, self.tokens.extractor(own), TransformerGraph(own))

    def parts(self, tensors: Tensors) -> Iterator[Tensors]:
        return in_parts(tensors, _ROWS_PER_CALL)


def _extract(tokenise: Extractor, embed: TransformerGraph, items: Sequence[Item]) -> Inputs:
    owners, tensors = tokenise(items)
    read, starts, counts = np.unique(owners, return_index=True, return_counts=True)
    means = np.add.reduceat(embed(tensors), starts) / counts[:, None]
    return Inputs(read, {"values": means.astype(np.float32)})
