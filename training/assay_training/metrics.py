"""How well scores and verdicts match labels. `fake` is the positive class."""

from typing import TypeAlias

import numpy as np

from assay.arrays import Floats, Indices, Mask

# None where the rows cannot give the figure, such as recall with no fake among them.
Figures: TypeAlias = dict[str, float | None]


def classification(scores: Floats, labels: Indices) -> Figures:
    called, fake = scores >= 0.5, labels == 1
    both = int(called.sum() + fake.sum())
    return {
        "accuracy": share(called == fake),
        "precision": share(fake[called]),
        "recall": share(called[fake]),
        "f1": 2 * int((called & fake).sum()) / both if both else None,
        "auc": auc(scores, labels),
    }


def auc(scores: Floats, labels: Indices) -> float | None:
    """The chance that a fake row outscores a real one, over the rows that have a score."""
    real, fake = (scores[(labels == label) & ~np.isnan(scores)] for label in (0, 1))
    if len(real) == 0 or len(fake) == 0:
        return None
    real.sort()
    beaten = np.searchsorted(real, fake, "left") + np.searchsorted(real, fake, "right")
    return float(beaten.mean() / 2 / len(real))


def calibration_error(scores: Floats, labels: Indices) -> float | None:
    """The gap between mean score and share of fakes, averaged over the rows of ten equal bins."""
    if len(scores) == 0:
        return None
    bins = np.minimum(scores * 10, 9).astype(np.intp)
    return float(np.abs(np.bincount(bins, scores - labels)).sum() / len(scores))


def share(hits: Mask) -> float | None:
    return float(hits.mean()) if len(hits) else None
