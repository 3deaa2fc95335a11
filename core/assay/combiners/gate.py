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
        total = np.full(item_count(opinions), self.bias)
        for name, term in self.terms.items():
            if name in opinions:
                share = term.weight * opinions[name] + term.presence
                total += np.where(np.isnan(share), 0.0, share)
        return total


class Gate(BaseCombiner, frozen=True, tag="gate"):
    """`cheap` judges every item. Where its logit is inside `doubt`, `full` judges again."""

    cheap: Stage
    full: Stage | None = None
    doubt: tuple[float, float] = (0.0, 0.0)

    def in_doubt(self, opinions: Opinions) -> Mask:
        logits = self.cheap.combine(opinions)
        return (self.doubt[0] < logits) & (logits < self.doubt[1])

    def combine(self, opinions: Opinions) -> Floats:
        logits = self.cheap.combine(opinions)
        if self.full is None:
            return logits
        consulted = np.zeros(len(logits), np.bool_)
        for name in (self.full.terms.keys() - self.cheap.terms.keys()) & opinions.keys():
            consulted |= ~np.isnan(opinions[name])
        return np.where(consulted, self.full.combine(opinions), logits)
