"""A linear SVM over hashed n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from assay import Item
from assay.arrays import Floats, Tensors
from assay.batches import batches
from assay.features.ngrams import Ngrams
from assay.features.words import Words
from assay.hashed_model import Halves, write_table
from assay_training.feature_work import FeatureWork
from assay_training.models.base import BaseModel, Job

# An n-gram that is as common in both classes keeps this much of its scale.
_LEAST_CONTRAST = 0.25
_LARGEST_SCALE = 200


class LinearSvm(BaseModel, frozen=True, tag="linear_svm"):
    accepts = (Ngrams, Words)

    c: Annotated[float, Meta(gt=0)] = 1.0
    # Each n-gram's IDF is multiplied by its naive Bayes log ratio to this power.
    contrast: Annotated[float, Meta(ge=0)] = 1.0

    def prepare(self, work: FeatureWork, items: Sequence[Item]) -> sparse.csr_array:
        assert isinstance(work.features, Ngrams | Words)
        width = 2**work.features.bits
        parts = [_presence(work.extract(batch).tensors, width) for batch in batches(items)]
        return sparse.vstack(parts, format="csr")

    def fit(self, prepared: sparse.csr_array, job: Job) -> FittedSvm:
        presence = prepared[job.rows]
        scales = self._scales(presence, job)
        svm = LinearSVC(C=self.c, dual=True, tol=0.01, random_state=job.seed)
        svm.fit(_vectors(presence, scales), job.labels, job.weights)
        # Rounded here, so that the bundle is exactly the fitted model. Scaling both tables down
        # changes no logit, and keeps the squares within what half precision can hold.
        scales /= max(1.0, scales.max() / _LARGEST_SCALE)
        dots, squares = (table.astype(np.float16) for table in (scales * svm.coef_[0], scales**2))
        return FittedSvm(dots, squares, float(svm.intercept_[0]))

    def _scales(self, matrix: sparse.csr_array, job: Job) -> Floats:
        real, fake = (
            np.bincount(matrix[job.labels == label].indices, minlength=matrix.shape[1]) + 1.0
            for label in (0, 1)
        )
        idf = np.log((1 + matrix.shape[0]) / (real + fake - 1)) + 1
        ratio = np.abs(np.log(fake / fake.sum()) - np.log(real / real.sum()))
        scales: Floats = idf * (ratio + _LEAST_CONTRAST) ** self.contrast
        scales[0] = 0  # The id of padding.
        return scales


@dataclass(frozen=True)
class FittedSvm:
    dots: Halves
    squares: Halves
    bias: float

    def predict(self, tensors: Tensors) -> Floats:
        presence = _presence(tensors, len(self.dots))
        dots, squares = (presence @ table.astype(np.float64) for table in (self.dots, self.squares))
        return np.asarray(dots / np.sqrt(np.maximum(squares, 1e-12)) + self.bias)

    def write_graphs(self, folder: Path) -> None:
        write_table(folder, self.dots, self.squares, self.bias)


def _presence(tensors: Tensors, width: int) -> sparse.csr_array:
    ids, offsets = tensors["ids"], tensors["offsets"]
    starts = (offsets * ids.shape[1]).astype(np.int32)
    matrix = sparse.csr_array(
        (ids.ravel() != 0, ids.flatten(), starts), shape=(len(offsets) - 1, width)
    )
    matrix.eliminate_zeros()
    return matrix.copy()  # Frees the room that the zeros took.


def _vectors(presence: sparse.csr_array, scales: Floats) -> sparse.csr_array:
    parts = scales[presence.indices], presence.indices, presence.indptr
    return normalize(sparse.csr_array(parts, shape=presence.shape), copy=False)
