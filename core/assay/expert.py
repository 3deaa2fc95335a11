"""An expert: features, a model and its calibration."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assay.arrays import Floats, Indices, Tensors, logit
from assay.bundle import ExpertSpec, Manifest
from assay.features.base import Extractor, Inputs
from assay.features.batch import Batch
from assay.item import KINDS, Item, Kind

# An ONNX graph when scoring, and the fitted model when training.
type Predictor = Callable[[Tensors], NDArray[Any]]
# The features of one list of items, kept for the next expert that reads the same.
type Extracted = dict[tuple[Extractor, tuple[Kind, ...]], Inputs]


@dataclass(frozen=True)
class Expert:
    spec: ExpertSpec
    extract: Extractor
    predict: Predictor

    def may_read(self, batch: Batch) -> bool:
        """False saves a call that could give only NaN."""
        if self.spec.features.reads == "author" and not any(item.author for item in batch):
            return False
        return any(kind in batch.kinds for kind in self.spec.kinds)

    def logits(self, items: Sequence[Item], extracted: Extracted | None = None) -> Floats:
        """One per item: the mean over its passages, or NaN if this expert cannot read it."""
        spec, batch = self.spec, Batch.of(items)
        if not (read := readable(spec.kinds, batch)):
            return np.full(len(batch), np.nan)
        extracted = {} if extracted is None else extracted
        if (key := (self.extract, spec.kinds)) not in extracted:
            extracted[key] = self.extract(batch.take(read))
        owners, tensors = extracted[key]
        if len(owners) == 0:
            return np.full(len(batch), np.nan)
        parts = [self.predict(part) for part in spec.features.parts(tensors)]
        outputs = np.concatenate(parts) if len(parts) > 1 else parts[0]
        raw: NDArray[Any] = logit(outputs[:, 1]) if spec.output == "probabilities" else outputs
        if not len(owners) == len(read) == len(batch):
            raw = _means(raw, np.take(read, owners), len(batch))
        return spec.scale * raw.astype(np.float64) + spec.offset


def _means(values: NDArray[Any], owners: Indices, count: int) -> Floats:
    rows = np.bincount(owners, minlength=count)
    means: Floats = np.full(count, np.nan)
    return np.divide(np.bincount(owners, values, count), rows, out=means, where=rows > 0)


def assemble(
    manifest: Manifest, folders: Mapping[str, Path], predictors: Mapping[str, Predictor]
) -> dict[str, Expert]:
    specs, homes = manifest.experts, manifest.homes
    extractors = {
        home: specs[home].features.extractor(folders[home]) for home in set(homes.values())
    }
    return {
        name: Expert(spec, extractors[homes[name]], predictors[name])
        for name, spec in specs.items()
    }


def logits_of(experts: Mapping[str, Expert], items: Sequence[Item]) -> dict[str, Floats]:
    batch = Batch.of(items)
    extracted: Extracted = {}
    return {name: expert.logits(batch, extracted) for name, expert in experts.items()}


def readable(kinds: Sequence[Kind], items: Sequence[Item]) -> Sequence[int]:
    """The indices of the items of these kinds."""
    if kinds == KINDS:
        return range(len(items))
    return [index for index, kind in enumerate(Batch.of(items).kinds) if kind in kinds]
