"""Runs the experts that each item needs, and combines what they say."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from assay.arrays import Floats, sigmoid
from assay.bundle import Policy, Thresholds
from assay.combiners.base import Opinions
from assay.expert import Expert, logits_of
from assay.features.base import Subject
from assay.features.batch import Batch
from assay.item import Item


class Judgement(NamedTuple):
    """`opinions` may leave out an expert that ran on none of the items."""

    scores: Floats
    opinions: dict[str, Floats]


@dataclass(frozen=True)
class Ensemble:
    experts: Mapping[str, Expert]

    def reading(self, subject: Subject) -> Self:
        """The same ensemble, with only its text experts or only its author experts."""
        kept = {n: e for n, e in self.experts.items() if e.spec.features.reads == subject}
        return type(self)(kept)

    def opinions(self, batch: Batch) -> dict[str, Floats]:
        """Of each expert that may have one, deferred or not."""
        return _opinions(self.experts, batch)

    def judge(self, items: Sequence[Item], policy: Policy) -> Judgement:
        batch = Batch.of(items)
        scores, opinions = self._decide(batch, policy, _opinions(self._cheap, batch))

        # An author shifts a score, but only the text can get an item flagged.
        of_text = self._of_text
        if of_text.experts and not opinions.keys() <= of_text.experts.keys():
            flagged = (scores >= policy.thresholds.flagged).nonzero()[0].tolist()
            if suspects := [index for index in flagged if batch[index].author]:
                rows = np.array(suspects)
                known = {n: logits[rows] for n, logits in opinions.items() if n in of_text.experts}
                alone = of_text._decide(batch.take(suspects), policy, known).scores
                scores[rows] = held_back(scores[rows], alone, policy.thresholds)
        return Judgement(scores, opinions)

    @cached_property
    def _of_text(self) -> Self:
        return self.reading("text")

    @cached_property
    def _cheap(self) -> dict[str, Expert]:
        return {name: expert for name, expert in self.experts.items() if not expert.spec.deferred}

    @cached_property
    def _deferred(self) -> dict[str, Expert]:
        return {name: expert for name, expert in self.experts.items() if expert.spec.deferred}

    def _decide(self, batch: Batch, policy: Policy, known: Opinions) -> Judgement:
        """`known` has the cheap opinions, and may have deferred ones, which are not asked again.

        Those count only where these experts leave doubt: an author may be all that called for one.
        """
        deferred, combiner = self._deferred, policy.combiner
        opinions = {name: logits for name, logits in known.items() if name not in deferred}
        # A combiner counts the items by their opinions, so it needs some.
        opinions = opinions or _silent(self.experts, len(batch))
        combined = combiner.combine(opinions)
        if deferred and len(doubted := combiner.doubts(combined).nonzero()[0]):
            opinions |= _silent(deferred, len(batch))
            unasked = doubted
            for name in deferred.keys() & known.keys():
                opinions[name][doubted] = known[name][doubted]
                unasked = unasked[np.isnan(known[name][unasked])]
            for name, logits in logits_of(deferred, batch.take(unasked.tolist())).items():
                opinions[name][unasked] = logits
            combined = combiner.combine(opinions)
        return Judgement(sigmoid(combined), opinions)


def _opinions(experts: Mapping[str, Expert], batch: Batch) -> dict[str, Floats]:
    return logits_of({name: one for name, one in experts.items() if one.may_read(batch)}, batch)


def _silent(names: Iterable[str], count: int) -> dict[str, Floats]:
    return {name: np.full(count, np.nan) for name in names}


def held_back(scores: Floats, alone: Floats, thresholds: Thresholds) -> Floats:
    """Where only the author takes a score to `flagged`, it stops in the `uncertain` band."""
    is_unfair = (scores >= thresholds.flagged) & (alone < thresholds.flagged)
    halfway = (np.maximum(alone, thresholds.uncertain) + thresholds.flagged) / 2
    return np.where(is_unfair, np.minimum(halfway, np.nextafter(thresholds.flagged, 0)), scores)
