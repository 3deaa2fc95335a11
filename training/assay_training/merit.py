"""The figure by which settings, members and votes are chosen."""

import numpy as np

from assay.arrays import Floats, Indices


def merit(scores: Floats, labels: Indices, miss_penalty: float = 0.0) -> float:
    """Accuracy, less a multiple of the false-negative rate, over the rows that have a score."""
    ran = ~np.isnan(scores)
    called, fake = scores[ran] >= 0.5, labels[ran] == 1
    misses = (fake & ~called).sum() / max(fake.sum(), 1)
    return float((called == fake).sum() / max(len(fake), 1) - miss_penalty * misses)
