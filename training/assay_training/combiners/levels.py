"""Soft votes among the members, then among those voters, and so on.

A mean of means is a weighted mean, so the bundle gets a single vote.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import compress
from typing import Annotated

import numpy as np
from msgspec import Meta

from assay.arrays import sigmoid
from assay.bundle import ExpertSpec
from assay.combiners.vote import Vote
from assay.figures import classification
from assay_export.card import Finding
from assay_training.combiners.base import BaseMethod, Scored, figures_of
from assay_training.merit import merit
from assay_training.thresholds import FalseAlarms

_WATCHED = ("accuracy", "precision", "recall", "f1")


class LevelsMethod(BaseMethod, frozen=True, tag="levels"):
    # Each level names its voters, with patterns for whom of the level before they average.
    levels: Annotated[list[Annotated[dict[str, list[str]], Meta(min_length=1)]], Meta(min_length=1)]
    # Merit is accuracy, less this much of the false-negative rate.
    miss_penalty: Annotated[float, Meta(ge=0)] = 1.0
    # A voter leaves out those whose merit is further than this below that of its best.
    margin: Annotated[float, Meta(ge=0)] = 0.1
    # No level is added once the best voter's figures have changed by less than this.
    tolerance: Annotated[float, Meta(ge=0)] = 0.001

    def check(self, members: Collection[str]) -> None:
        for level in self.levels:
            for voter, patterns in level.items():
                if not _matching(patterns, members):
                    raise ValueError(f"the voter `{voter}` names none of: {', '.join(members)}")
            members = level.keys()

    def fit(
        self,
        experts: Mapping[str, ExpertSpec],
        out_of_fold: Scored,
        validation: Scored,
        false_alarms: FalseAlarms,
    ) -> Vote:
        *_, last = self._climb(validation)
        return self._best(last, validation)

    def findings(self, validation: Scored) -> list[Finding]:
        levels = list(self._climb(validation))
        voters = {
            f"level {number}: {name}": vote
            for number, level in enumerate(levels, 1)
            for name, vote in level.items()
        }
        text = f"On the validation rows. The bundle uses the best voter of level {len(levels)}."
        return [figures_of("Voters", text, voters, validation)]

    def _climb(self, rows: Scored) -> Iterator[dict[str, Vote]]:
        names = list(rows.opinions)
        voters = {own: Vote({name: float(name == own) for name in names}) for own in names}
        before = None
        for level in self.levels:
            # A member may have been skipped, for want of rows with its fields.
            groups = {name: _matching(patterns, voters) for name, patterns in level.items()}
            voters = {
                name: self._merged([voters[one] for one in group], rows)
                for name, group in groups.items()
                if group
            } or voters
            yield voters
            scores = sigmoid(self._best(voters, rows).combine(rows.opinions))
            found = classification(scores, rows.labels)
            now = np.array([found[name] or 0 for name in _WATCHED])
            if before is not None and np.abs(now - before).max() < self.tolerance:
                return
            before = now

    def _merged(self, votes: Sequence[Vote], rows: Scored) -> Vote:
        merits = np.array([self._merit(vote, rows) for vote in votes])
        kept = list(compress(votes, merits >= merits.max() - self.margin))
        return Vote({n: sum(vote.weights[n] for vote in kept) / len(kept) for n in rows.opinions})

    def _best(self, voters: Mapping[str, Vote], rows: Scored) -> Vote:
        return max(voters.values(), key=lambda vote: self._merit(vote, rows))

    def _merit(self, vote: Vote, rows: Scored) -> float:
        return merit(sigmoid(vote.combine(rows.opinions)), rows.labels, self.miss_penalty)


def _matching(patterns: Sequence[str], names: Collection[str]) -> list[str]:
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)]
