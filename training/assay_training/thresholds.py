"""Sets the labels' thresholds from a budget of false alarms."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from assay.arrays import Floats, Indices
from assay.bundle import Thresholds


class FalseAlarms(Struct, frozen=True, forbid_unknown_fields=True):
    """The share of real validation rows that may be flagged, and that may be uncertain too."""

    flagged: Annotated[float, Meta(gt=0, lt=1)] = 0.03
    uncertain: Annotated[float, Meta(gt=0, lt=1)] = 0.06

    def __post_init__(self) -> None:
        if self.uncertain < self.flagged:
            raise ValueError("`uncertain` counts the flagged rows too, so it cannot be smaller")

    def thresholds(self, scores: Floats, labels: Indices) -> Thresholds:
        real = scores[labels == 0]
        # However large the budget, nothing is flagged that is more likely real than not, and
        # `uncertain` stays a band just below `flagged`.
        flagged = max(_above(real, self.flagged), 0.5)
        return Thresholds(max(_above(real, self.uncertain), flagged / 2), flagged)


def _above(scores: Floats, share: float) -> float:
    """A threshold that no more than `share` of the scores reach, even where many are equal."""
    return float(np.quantile(scores, 1 - share, method="higher")) + 1e-5
