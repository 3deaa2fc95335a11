"""Runs the experts that each item needs, and combines what they say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from assay.arrays import Floats, sigmoid
from assay.bundle import Policy, Thresholds
from assay.expert import Expert, logits_of
from assay.features.base import Subject
from assay.item import Item


class Judgement(NamedTuple):
    scores: Floats
    opinions: dict[str, Floats]


@dataclass(frozen=True)
class Ensemble:
    experts: Mapping[str, Expert]

    def reading(self, subject: Subject) -> Self:
        """The same ensemble, with only its text experts or only its author experts."""
        kept = {n: e for n, e in self.experts.items() if e.spec.features.reads == subject}
        return type(self)(kept)

    def judge(self, items: Sequence[Item], policy: Policy) -> Judgement:
        cheap = {name: expert for name, expert in self.experts.items() if not expert.spec.deferred}
        deferred = {name: expert for name, expert in self.experts.items() if name not in cheap}
        opinions = {name: np.full(len(items), np.nan) for name in self.experts}
        opinions |= logits_of(cheap, items)
        if deferred and (doubted := np.flatnonzero(policy.combiner.in_doubt(opinions)).tolist()):
            for name, logits in logits_of(deferred, [items[index] for index in doubted]).items():
                opinions[name][doubted] = logits
        scores = sigmoid(policy.combiner.combine(opinions))

        # An author shifts a score, but only the text can get an item flagged.
        of_text = self.reading("text")
        if 0 < len(of_text.experts) < len(self.experts):
            flagged = np.flatnonzero(scores >= policy.thresholds.flagged).tolist()
            if suspects := [index for index in flagged if items[index].author]:
                # Judged afresh: the author may be all that sent the text to the encoder.
                alone = of_text.judge([items[index] for index in suspects], policy).scores
                scores[suspects] = held_back(scores[suspects], alone, policy.thresholds)
        return Judgement(scores, opinions)


def held_back(scores: Floats, alone: Floats, thresholds: Thresholds) -> Floats:
    """Where only the author takes a score to `flagged`, it stops in the `uncertain` band."""
    is_unfair = (scores >= thresholds.flagged) & (alone < thresholds.flagged)
    halfway = (np.maximum(alone, thresholds.uncertain) + thresholds.flagged) / 2
    return np.where(is_unfair, np.minimum(halfway, np.nextafter(thresholds.flagged, 0)), scores)
