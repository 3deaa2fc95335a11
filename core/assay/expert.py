"""An expert: features, a model and its calibration."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from assay.arrays import Floats, Tensors, logit
from assay.bundle import ExpertSpec
from assay.features.base import Extractor
from assay.item import KINDS, Item, Kind

# An ONNX graph when scoring, and the fitted model when training.
Predictor: TypeAlias = Callable[[Tensors], NDArray[Any]]


@dataclass(frozen=True)
class Expert:
    spec: ExpertSpec
    extract: Extractor
    predict: Predictor

    def logits(self, items: Sequence[Item]) -> Floats:
        """One per item: the mean over its passages, or NaN if this expert cannot read it."""
        means: Floats = np.full(len(items), np.nan)
        read = readable(self.spec.kinds, items)
        if not read:
            return means
        owners, tensors = self.extract([items[index] for index in read])
        if len(owners) == 0:
            return means
        owners = np.take(read, owners)
        outputs = self.predict(tensors)
        raw = logit(outputs[:, 1]) if self.spec.output == "probabilities" else outputs
        rows = np.bincount(owners, minlength=len(items))
        np.divide(np.bincount(owners, raw, len(items)), rows, out=means, where=rows > 0)
        return self.spec.scale * means + self.spec.offset


def readable(kinds: Sequence[Kind], items: Sequence[Item]) -> Sequence[int]:
    """The indices of the items of these kinds."""
    if set(kinds) == set(KINDS):
        return range(len(items))
    return [index for index, item in enumerate(items) if item.inferred_kind in kinds]
