"""What every method of fitting a combiner provides."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct

from assay.arrays import Floats, Indices, Mask, sigmoid
from assay.bundle import ExpertSpec
from assay.combiners import Combiner
from assay.figures import classification
from assay_export.card import Finding
from assay_training.data import SetNames
from assay_training.thresholds import FalseAlarms


class Scored(NamedTuple):
    """Labelled rows, with logits from experts that never saw them."""

    opinions: dict[str, Floats]
    labels: Indices
    sets: SetNames

    def where(self, rows: Mask) -> Self:
        opinions = {name: logits[rows] for name, logits in self.opinions.items()}
        return type(self)(opinions, self.labels[rows], self.sets[rows])

    def joined(self, more: Self) -> Self:
        opinions = {
            name: np.append(own, more.opinions[name]) for name, own in self.opinions.items()
        }
        labels, sets = np.append(self.labels, more.labels), np.append(self.sets, more.sets)
        return type(self)(opinions, labels, sets)

    def without(self, names: Collection[str]) -> Self:
        opinions = {name: logits for name, logits in self.opinions.items() if name not in names}
        return type(self)(opinions, self.labels, self.sets)


class BaseMethod(Struct, frozen=True, tag_field="type", forbid_unknown_fields=True):
    """A combiner's settings, as they stand in a recipe."""

    def check(self, members: Collection[str]) -> None:
        """Raise `ValueError` if the settings do not suit these members."""

    def fit(
        self,
        experts: Mapping[str, ExpertSpec],
        out_of_fold: Scored,
        validation: Scored,
        false_alarms: FalseAlarms,
    ) -> Combiner:
        raise NotImplementedError

    def findings(self, validation: Scored) -> list[Finding]:
        """What the model card says of the fit."""
        return []


def figures_of(title: str, text: str, combiners: Mapping[str, Combiner], rows: Scored) -> Finding:
    found = {
        name: classification(sigmoid(combiner.combine(rows.opinions)), rows.labels)
        for name, combiner in combiners.items()
    }
    header = ["", *next(iter(found.values()))]
    return Finding(title, text, header, [[name, *own.values()] for name, own in found.items()])
