"""Runs the experts that each item needs, and combines what they say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from assay.arrays import Floats, sigmoid
from assay.bundle import Policy
from assay.expert import Expert
from assay.features.base import Subject
from assay.item import Item


class Judgement(NamedTuple):
    scores: Floats
    # What the scores would be with the author experts left out.
    wording_scores: Floats
    opinions: dict[str, Floats]


@dataclass(frozen=True)
class Ensemble:
    experts: Mapping[str, Expert]

    def reading(self, subject: Subject) -> Self:
        """The same ensemble, with only its text experts or only its author experts."""
        kept = {n: e for n, e in self.experts.items() if e.spec.features.reads == subject}
        return type(self)(kept)

    def judge(self, items: Sequence[Item], policy: Policy) -> Judgement:
        opinions = {
            name: np.full(len(items), np.nan) if expert.spec.deferred else expert.logits(items)
            for name, expert in self.experts.items()
        }
        doubted = np.flatnonzero(policy.combiner.in_doubt(opinions)).tolist()
        for name, expert in self.experts.items():
            if expert.spec.deferred and doubted:
                opinions[name][doubted] = expert.logits([items[index] for index in doubted])
        return self.conclude(opinions, policy)

    def conclude(self, opinions: dict[str, Floats], policy: Policy) -> Judgement:
        scores = sigmoid(policy.combiner.combine(opinions))
        of_text = {name: opinions[name] for name in self.reading("text").experts}
        if len(of_text) in (0, len(opinions)):
            return Judgement(scores, scores, opinions)
        wording = sigmoid(policy.combiner.combine(of_text))
        # An author shifts a score, but never gets a text flagged that is clear by itself.
        ceiling = np.where(
            wording < policy.thresholds.uncertain, policy.thresholds.flagged - 1e-4, 1.0
        )
        return Judgement(np.minimum(scores, ceiling), wording, opinions)
