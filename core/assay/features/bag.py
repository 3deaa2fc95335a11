"""What the sparse features share: each item is a bag of ids, each with a number."""

from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import ArrayLike

from assay.arrays import Tensors
from assay.features.base import FeatureSet, Inputs

# An id's low bits are a hash. Its high bits number a field of the item, and are 0 for words.
HASH_BITS = 32
# A graph may widen each row to the whole vocabulary, or compare it with every training row.
_ROWS_PER_CALL = 32
_ENTRIES_PER_CALL = 1_000


class Glove(Struct, frozen=True, forbid_unknown_fields=True):
    """A file of word vectors or, with none, how vectors are fitted to the training text."""

    file: str | None = None
    size: Annotated[int, Meta(ge=2, le=300)] = 50
    window: Annotated[int, Meta(ge=1, le=20)] = 10


class Indexed(FeatureSet, frozen=True):
    """Gives hashed ids. Training chooses and weighs them as set here, and the graph holds that."""

    weighting: Literal["counts", "tfidf", "glove"] = "counts"
    min_rows: Annotated[int, Meta(ge=1)] = 2
    max_terms: Annotated[int, Meta(ge=1)] = 50_000
    glove: Glove = Glove()

    def __post_init__(self) -> None:
        if self.glove != Glove() and self.weighting != "glove":
            raise ValueError('the settings under `glove` need `weighting = "glove"`')


class Bag(Indexed, frozen=True):
    """Gives `ids`, their `counts` and the `rows` that they belong to, and the number of rows."""

    def parts(self, tensors: Tensors) -> Iterator[Tensors]:
        rows, size, first = tensors["rows"], int(tensors["size"][0]), 0
        starts = np.searchsorted(rows, np.arange(size + 1))
        while first < size:
            full = int(np.searchsorted(starts, starts[first] + _ENTRIES_PER_CALL))
            end = min(first + _ROWS_PER_CALL, full, size)
            own = slice(starts[first], starts[end])
            yield bag(
                rows[own] - first, tensors["ids"][own], tensors["counts"][own], end - first
            ).tensors
            first = end


def bag(rows: ArrayLike, ids: ArrayLike, counts: ArrayLike, size: int) -> Inputs:
    """`rows` must be in order, and a row must hold an id only once."""
    tensors: Tensors = {
        "rows": np.asarray(rows, np.int64),
        "ids": np.asarray(ids, np.int64),
        "counts": np.asarray(counts, np.float32),
        "size": np.array([size], np.int64),
    }
    return Inputs(np.arange(size), tensors)
