"""Sets the labels' thresholds from a budget of false alarms."""

from typing import Annotated, Self

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace
from scipy.stats import binom

from assay.arrays import Floats, Indices, Mask
from assay.bundle import Thresholds
from assay_training.data import SetNames, in_sets

# The budgets that a bundle stores thresholds for, beside its recipe's own.
_BUDGETS = (0.001, 0.002, 0.003, 0.005, 0.0075, 0.01, 0.015, 0.02, 0.03, 0.04, 0.05, 0.075, 0.1)


class Allowance(Struct, frozen=True, forbid_unknown_fields=True):
    """The real rows of these sets, together, may have `times` the budget."""

    sets: tuple[str, ...]
    times: Annotated[float, Meta(gt=0)] = 1.0
    # Counts their training rows too. Among few validation rows, one outlier sets the threshold.
    out_of_fold: bool = False


class FalseAlarms(Struct, frozen=True, forbid_unknown_fields=True):
    """The share of real validation rows that may be flagged, and that may be uncertain too."""

    flagged: Annotated[float, Meta(gt=0, lt=1)] = 0.03
    uncertain: Annotated[float, Meta(gt=0, lt=1)] = 0.06
    # However large the budget, no lower score is flagged.
    lowest_flagged: Annotated[float, Meta(gt=0, lt=1)] = 0.5
    # The chance that the budget also holds on new rows of the same sort.
    confidence: Annotated[float, Meta(ge=0.5, lt=1)] = 0.5
    # Pooled, a large and easy set would pay for the false alarms of a small and hard one.
    each: tuple[Allowance, ...] = ()

    def __post_init__(self) -> None:
        if self.uncertain < self.flagged:
            raise ValueError("`uncertain` counts the flagged rows too, so it cannot be smaller")

    def thresholds(self, scores: Floats, labels: Indices, sets: SetNames) -> Thresholds:
        real = labels == 0
        parts = [(scores[real & in_sets(sets, part.sets)], part.times) for part in self.each]
        parts = [part for part in parts if len(part[0])] or [(scores[real], 1.0)]
        flagged, uncertain = (
            max(self._above(own, times * share) for own, times in parts)
            for share in (self.flagged, self.uncertain)
        )
        flagged = max(flagged, self.lowest_flagged)
        # `uncertain` stays a band just below `flagged`.
        return Thresholds(max(uncertain, flagged / 2), flagged)

    def by_budget(self, scores: Floats, labels: Indices, sets: SetNames) -> dict[float, Thresholds]:
        budgets = sorted({self.flagged, *_BUDGETS})
        return {share: self.scaled_to(share).thresholds(scores, labels, sets) for share in budgets}

    def counted_out_of_fold(self, sets: SetNames) -> Mask:
        return in_sets(sets, [name for part in self.each if part.out_of_fold for name in part.sets])

    def scaled_to(self, flagged: float) -> Self:
        return replace(self, flagged=flagged, uncertain=flagged * (self.uncertain / self.flagged))

    def _above(self, scores: Floats, share: float) -> float:
        """A threshold that at most `share` of such scores reach, even where many are equal."""
        # The order statistic of Tong, Feng and Li (2018), on Neyman-Pearson classification.
        allowed = max(0, int(binom.ppf(1 - self.confidence, len(scores), min(share, 1))) - 1)
        return float(np.sort(scores)[-1 - allowed]) + 1e-5
