"""Features to the matrix that a classifier reads, in NumPy for fitting and in ONNX for scoring."""

from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from assay.arrays import Floats, Indices, Tensors
from assay_export.draft import Draft
from assay_export.matrices import DenseRows, Matrix, Rows, SparseRows
from assay_training.vocabulary import Vocabulary

_TINY = 1e-12


class Vectoriser(Protocol):
    def transform(self, tensors: Tensors) -> Matrix: ...

    def draw(self, op: Draft) -> Rows: ...


@dataclass(frozen=True)
class AsGiven:
    width: int

    def transform(self, tensors: Tensors) -> Matrix:
        return tensors["values"]

    def draw(self, op: Draft) -> Rows:
        return DenseRows(op, op.input("values", np.float32, None, self.width))


@dataclass(frozen=True)
class Standardised:
    """A missing value becomes the mean, which is then the value that says nothing."""

    inner: Vectoriser
    means: Floats
    spreads: Floats

    @classmethod
    def fit(cls, inner: Vectoriser, tensors: Tensors) -> Self:
        values = np.ma.masked_invalid(inner.transform(tensors).astype(np.float64))
        means = values.mean(axis=0).filled(0)
        spreads = (values - means).filled(0).std(axis=0)
        return cls(inner, means, np.where(spreads > _TINY, spreads, 1))

    def transform(self, tensors: Tensors) -> Matrix:
        scaled = (self.inner.transform(tensors) - self.means) / self.spreads
        return np.where(np.isnan(scaled), 0, scaled).astype(np.float32)

    def draw(self, op: Draft) -> Rows:
        values = op.cast(self.inner.draw(op).dense(), np.float64)
        scaled = op.cast(op("Div", op("Sub", values, self.means), self.spreads), np.float32)
        return DenseRows(op, op("Where", op("IsNaN", scaled), np.float32(0), scaled))


@dataclass(frozen=True)
class Weighted:
    """A bag as a sparse row. Ids that the vocabulary lacks go to a last column, with no weight."""

    vocabulary: Vocabulary
    unit_length: bool

    def transform(self, tensors: Tensors) -> sparse.csr_array:
        rows, size, known = tensors["rows"], int(tensors["size"][0]), self.vocabulary
        places = known.places(tensors["ids"])
        values = tensors["counts"] * known.weights[places]
        if self.unit_length:
            values /= np.sqrt(np.maximum(np.bincount(rows, values * values, size), _TINY))[rows]
        entries = values.astype(np.float32), (_small(rows), _small(known.columns[places]))
        matrix = sparse.csr_array(entries, shape=(size, known.width))
        matrix.eliminate_zeros()
        return matrix

    def draw(self, op: Draft) -> SparseRows:
        rows, ids = (op.input(name, np.int64, None) for name in ("rows", "ids"))
        counts, size = op.input("counts", np.float32, None), op.input("size", np.int64, 1)
        known = self.vocabulary
        places = op.look_up(ids, known.keys)
        values = op("Mul", op.cast(counts, np.float64), op("GatherElements", known.weights, places))
        if self.unit_length:
            squares = op("Max", op.sums(op("Mul", values, values), rows, size), _TINY)
            values = op("Div", values, op("GatherElements", op("Sqrt", squares), rows))
        columns = op("GatherElements", known.columns, places)
        return SparseRows(op, rows, columns, op.cast(values, np.float32), size, known.width)


@dataclass(frozen=True)
class Averaged:
    """The mean of a text's word vectors. `table` has a row for each column of `counts`."""

    counts: Weighted
    table: NDArray[np.float32]

    def transform(self, tensors: Tensors) -> Matrix:
        counts = self.counts.transform(tensors).astype(np.float64)
        totals = np.maximum(counts.sum(axis=1), 1)[:, None]
        return np.asarray(counts @ self.table.astype(np.float64) / totals, np.float32)

    def draw(self, op: Draft) -> Rows:
        counts = self.counts.draw(op)
        vectors = op.cast(op("Gather", self.table, counts.columns), np.float64)
        weighted = op("Mul", vectors, op("Unsqueeze", op.cast(counts.values, np.float64), [1]))
        empty = op.zeros(op("Concat", counts.size, [self.table.shape[1]], axis=0), np.float64)
        owners = op("Expand", op("Unsqueeze", counts.rows, [1]), op("Shape", weighted))
        sums = op("ScatterElements", empty, owners, weighted, reduction="add")
        totals = op("Unsqueeze", op("Max", counts.dot(np.ones(counts.width)), 1.0), [1])
        return DenseRows(op, op.cast(op("Div", sums, totals), np.float32))


def _small(indices: Indices) -> Indices:
    """scikit-learn's solvers refuse 64-bit indices."""
    return indices.astype(np.int32)
