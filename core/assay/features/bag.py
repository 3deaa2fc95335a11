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


class Bag(Indexed, frozen=True):
    """Gives `ids`, their `counts` and the `rows` that they belong to, and the number of rows."""

    def parts(self, tensors: Tensors) -> Iterator[Tensors]:
        size = int(tensors["size"][0])
        for first in range(0, size, _ROWS_PER_CALL):
            count = min(_ROWS_PER_CALL, size - first)
            own = slice(*np.searchsorted(tensors["rows"], [first, first + count]))
            yield bag(
                tensors["rows"][own] - first, tensors["ids"][own], tensors["counts"][own], count
            ).tensors


def bag(rows: ArrayLike, ids: ArrayLike, counts: ArrayLike, size: int) -> Inputs:
    """`rows` must be in order, and a row must hold an id only once."""
    tensors: Tensors = {
        "rows": np.asarray(rows, np.int64),
        "ids": np.asarray(ids, np.int64),
        "counts": np.asarray(counts, np.float32),
        "size": np.array([size], np.int64),
    }
    return Inputs(np.arange(size), tensors)
