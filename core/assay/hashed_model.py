"""A linear model over hashed ids, as a table.

It is the one model with no graph: ONNX Runtime takes twice as long to look the weights up, and
its fixed cost would be a third of the time of a single post.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from assay.arrays import Floats, Tensors

TABLE_FILE = "table.npz"

# Tables are stored at half precision, and widened once, when they are loaded.
type Halves = NDArray[np.float16]


def write_table(folder: Path, dots: Halves, squares: Halves, bias: float) -> None:
    np.savez(folder / TABLE_FILE, pairs=np.column_stack([dots, squares]), bias=bias)


class HashedModel:
    """logit = bias + sum(dots) / sqrt(sum(squares)), over a text's ids"""

    def __init__(self, folder: Path) -> None:
        with np.load(folder / TABLE_FILE) as stored:
            # As complex numbers, an id's two weights are fetched, and added up, in one step.
            self._pairs = stored["pairs"].astype(np.float32).view(np.complex64).reshape(-1)
            self._bias = float(stored["bias"])

    def __call__(self, tensors: Tensors) -> Floats:
        ids = tensors["ids"]
        # No id is out of range. This mode is only the quickest.
        found = self._pairs.take(ids.reshape(-1), mode="wrap")
        sums = np.add.reduceat(found, tensors["offsets"][:-1] * ids.shape[1]).astype(np.complex128)
        logits: Floats = sums.real / np.sqrt(np.maximum(sums.imag, 1e-12)) + self._bias
        return logits
