"""Chooses the ids that a model reads, with a column and a weight for each."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from assay.arrays import Floats, Indices, Mask
from assay.errors import InputError
from assay.features.bag import HASH_BITS, Indexed
from assay.features.fields import MISSING


class EmptyVocabularyError(InputError):
    """A member has nothing to learn from."""


@dataclass(frozen=True)
class Vocabulary:
    """`keys` are in order. `columns` and `weights` have one more entry, for all other ids."""

    keys: Indices
    columns: Indices
    weights: Floats

    @classmethod
    def of(cls, keys: Indices, weights: Floats | None = None) -> Self:
        if len(keys) == 0:
            raise EmptyVocabularyError("no word or value recurs in as many rows as `min_rows` asks")
        weights = np.ones(len(keys)) if weights is None else weights
        return cls(keys, np.arange(len(keys) + 1), np.append(weights, 0))

    @classmethod
    def fit(cls, features: Indexed, ids: Indices, rows: int) -> Self:
        """`ids` holds an id once for each row that has it."""
        keys, counts = np.unique(ids[~_is_missing(ids)], return_counts=True)
        commonest = np.sort(np.argsort(-counts, kind="stable")[: features.max_terms])
        kept = commonest[counts[commonest] >= features.min_rows]
        idf = np.log((1 + rows) / (1 + counts[kept])) + 1
        return cls.of(keys[kept], idf if features.weighting == "tfidf" else None)

    @property
    def width(self) -> int:
        return int(self.columns[-1]) + 1

    def places(self, ids: Indices) -> Indices:
        found = np.searchsorted(self.keys, ids)
        return np.where(self.keys[found.clip(max=len(self.keys) - 1)] == ids, found, len(self.keys))

    def with_modes(self, ids: Indices, counts: Floats) -> Self:
        """Reads a missing field as the commonest value that the field has in these entries."""
        keys, columns, weights = (list(part) for part in (self.keys, self.columns, self.weights))
        fields = np.where(_is_missing(ids), 0, ids >> HASH_BITS)
        for field in np.setdiff1d(fields, [0]):
            values = np.column_stack([ids[fields == field], counts[fields == field]])
            distinct, sizes = np.unique(values, axis=0, return_counts=True)
            mode, count = distinct[sizes.argmax()]
            [place] = self.places(np.array([mode], np.intp))
            at = int(np.searchsorted(keys, marker := field << HASH_BITS | MISSING))
            keys.insert(at, marker)
            columns.insert(at, self.columns[place])
            weights.insert(at, self.weights[place] * count)
        return type(self)(np.array(keys), np.array(columns), np.array(weights))


def _is_missing(ids: Indices) -> Mask:
    return np.asarray((ids >> HASH_BITS > 0) & (ids % 2**HASH_BITS == MISSING))
