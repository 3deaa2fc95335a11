"""The gate: a logistic regression over the experts' logits, and over which experts ran."""

import numpy as np
from msgspec import Struct

from assay.arrays import Floats, Mask
from assay.combiners.base import BaseCombiner, Opinions, item_count


class Term(Struct, frozen=True):
    """An expert that ran adds `weight * logit + presence`. One that did not adds nothing."""

    weight: float
    presence: float


class Stage(Struct, frozen=True):
    """One regression, with its calibration folded in."""

    bias: float
    terms: dict[str, Term]

    def combine(self, opinions: Opinions) -> Floats:
        total = np.full(item_count(opinions), self.bias, np.float64)
        for name, term in self.terms.items():
            if name in opinions:
                share = term.weight * opinions[name] + term.presence
                share[np.isnan(share)] = 0
                total += share
        return total


class Gate(BaseCombiner, frozen=True, tag="gate"):
    """`cheap` judges every item. Where its logit is inside `doubt`, `full` judges again."""

    cheap: Stage
    full: Stage | None = None
    doubt: tuple[float, float] = (0.0, 0.0)

    def doubts(self, combined: Floats) -> Mask:
        return (self.doubt[0] < combined) & (combined < self.doubt[1])

    def combine(self, opinions: Opinions) -> Floats:
        logits = self.cheap.combine(opinions)
        if self.full is not None:
            for name, own in opinions.items():
                if name in self.full.terms and name not in self.cheap.terms:
                    np.copyto(logits, self.full.combine(opinions), where=~np.isnan(own))
        return logits
