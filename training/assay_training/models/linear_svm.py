"""A linear SVM over hashed n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta
from scipy import sparse
from sklearn.svm import LinearSVC

from assay import Item
from assay.arrays import Floats, Tensors
from assay.batches import batches
from assay.features.base import Extractor
from assay.features.ngrams import Ngrams
from assay_export.ngram_graph import write_ngram_graph
from assay_training.models.base import BaseModel, Job

# An n-gram that is as common in both classes keeps this much of its scale.
_LEAST_CONTRAST = 0.25


class Counts(NamedTuple):
    matrix: sparse.csr_array
    sizes: Floats


class LinearSvm(BaseModel, frozen=True, tag="linear_svm"):
    accepts = Ngrams
    output = "logit"

    c: Annotated[float, Meta(gt=0)] = 1.0
    # Each n-gram's IDF is multiplied by its naive Bayes log ratio to this power.
    contrast: Annotated[float, Meta(ge=0)] = 1.0
    # A longer text counts as the mean of its passages. Otherwise length alone would look certain.
    passage_bytes: Annotated[int, Meta(ge=1)] = 500

    def prepare(self, features: Ngrams, extract: Extractor, items: Sequence[Item]) -> Counts:
        parts = [
            _counts(extract(batch).tensors, 2**features.bits)
            for batch in batches(items, attrgetter("size"))
        ]
        matrices, sizes = zip(*parts, strict=True)
        return Counts(sparse.vstack(matrices, format="csr"), np.concatenate(sizes))

    def fit(self, prepared: Counts, job: Job) -> "FittedSvm":
        counts = Counts(prepared.matrix[job.rows], prepared.sizes[job.rows])
        scales = self._scales(counts.matrix, job)
        svm = LinearSVC(C=self.c, dual=True, tol=0.01, random_state=job.seed)
        svm.fit(_vectors(counts, scales, self.passage_bytes), job.labels, job.weights)
        return FittedSvm(scales, svm.coef_[0], float(svm.intercept_[0]), self.passage_bytes)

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
    scales: Floats
    coefficients: Floats
    bias: float
    passage_bytes: int

    def predict(self, tensors: Tensors) -> Floats:
        vectors = _vectors(_counts(tensors, len(self.scales)), self.scales, self.passage_bytes)
        return np.asarray(vectors @ self.coefficients + self.bias)

    def write_graphs(self, folder: Path) -> None:
        write_ngram_graph(folder, self.scales, self.coefficients, self.bias, self.passage_bytes)


def _counts(tensors: Tensors, width: int) -> Counts:
    ids, offsets = tensors["ids"], tensors["offsets"]
    starts = (offsets * len(ids)).astype(np.int32)
    matrix = sparse.csr_array(
        (np.ones(ids.size, np.float32), ids.T.flatten(), starts), shape=(len(offsets) - 1, width)
    )
    matrix.sum_duplicates()
    return Counts(matrix.copy(), np.diff(offsets).astype(np.float64))


def _vectors(counts: Counts, scales: Floats, passage_bytes: int) -> sparse.csr_array:
    """The norm adds a square for each occurrence, so that scoring need not find the repeats."""
    matrix = counts.matrix
    squares = (matrix @ scales**2) * np.maximum(counts.sizes / passage_bytes, 1)
    values = scales[matrix.indices]
    values *= matrix.data
    values /= np.repeat(np.sqrt(np.maximum(squares, 1e-12)), np.diff(matrix.indptr))
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)
