"""The figure by which settings, members and votes are chosen."""

import numpy as np

from assay.arrays import Floats, Indices
from assay.figures import share, shares


def merit(scores: Floats, labels: Indices, miss_penalty: float = 0.0) -> float:
    """Accuracy, less a multiple of the false-negative rate, over the rows that have a score."""
    ran = ~np.isnan(scores)
    found = shares(scores[ran], labels[ran])
    accuracy, misses = (share(found[name]) or 0.0 for name in ("accuracy", "false_negative_rate"))
    return accuracy - miss_penalty * misses
