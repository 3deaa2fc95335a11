"""k nearest neighbours, with a rule for ties that a graph can follow exactly."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils.extmath import row_norms

from assay.arrays import Floats, Indices
from assay_export.matrices import Matrix


class Neighbours(BaseEstimator):  # type: ignore[misc]
    """Every row as near as the k-th votes too.

    Word counts tie all the time, and which of the tied rows scikit-learn takes is not defined.
    """

    TIE = 1e-6
    # Votes that each label has beforehand, so that a unanimous vote has a finite logit.
    PRIOR = 0.5

    def __init__(self, n_neighbors: int = 5) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, vectors: Matrix, labels: Indices, sample_weight: Floats) -> Self:
        if not isinstance(self.n_neighbors, int) or self.n_neighbors < 1:
            raise ValueError("`n_neighbors` must be a whole number, 1 or more")
        # A row with no known word would be nearer to most texts than those that share some words.
        kept = row_norms(vectors) > 0
        self.count = min(self.n_neighbors, int(kept.sum()))
        self.stored = vectors[kept].astype(np.float64)
        self.votes = (np.eye(2)[labels] * sample_weight[:, None])[kept]
        return self

    def decision_function(self, vectors: Matrix) -> Floats:
        distances = euclidean_distances(vectors.astype(np.float64), self.stored, squared=True)
        reach = np.partition(distances, self.count - 1)[:, self.count - 1, None] + self.TIE
        real, fake = ((distances <= reach) @ self.votes + self.PRIOR).T
        return np.asarray(np.log(fake / real))
