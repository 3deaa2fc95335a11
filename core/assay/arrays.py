"""Array types, and the conversions between logits and probabilities."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Floats = NDArray[np.float64]
type Indices = NDArray[np.intp]
type Mask = NDArray[np.bool_]
type Tensors = dict[str, NDArray[Any]]

# Graphs give float32 probabilities. Nearer to 0 or 1 than this, their logit is rounding noise.
_EDGE = 1e-4


def sigmoid(logits: ArrayLike) -> Floats:
    return 0.5 + 0.5 * np.tanh(0.5 * np.asarray(logits, dtype=np.float64))


def logit(probabilities: ArrayLike) -> Floats:
    clipped = np.minimum(np.maximum(np.asarray(probabilities, np.float64), _EDGE), 1 - _EDGE)
    return np.asarray(np.log(clipped / (1 - clipped)))
