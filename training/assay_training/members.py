"""Fits one member of a recipe: its out-of-fold logits, and the model that is exported."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from assay import Item
from assay.arrays import Floats, Indices
from assay.batches import batches
from assay.bundle import ExpertSpec
from assay.expert import Expert
from assay.features.base import Extractor
from assay_export.writer import FittedModel
from assay_training.checkpoints import once
from assay_training.data import labels_of
from assay_training.lessons import Lessons, lessons_for
from assay_training.logistic import calibration
from assay_training.models.base import BaseModel, Job
from assay_training.progress import Progress
from assay_training.recipe import Member
from assay_training.splits import FEWEST_TRAINING_ROWS, Splits, rarer_count

log = logging.getLogger(__name__)


class FittedMember(NamedTuple):
    """The logits are calibrated, and NaN for the rows that the member did not score."""

    spec: ExpertSpec
    model: FittedModel
    assets: Path
    out_of_fold: Floats
    validation: Floats


@dataclass
class MemberTrainer:
    """Each fit is saved under a digest of what it depends on, and is never done twice."""

    name: str
    member: Member
    splits: Splits
    seed: int
    run: Path
    progress: Progress

    def write_assets(self) -> None:
        self._assets.mkdir(parents=True, exist_ok=True)
        once(self._folder / "assets.pickle", lambda: self.member.model.write_assets(self._assets))

    def train(self) -> FittedMember | None:
        """None when too few rows have the fields that the member reads."""
        folds = self.splits.folds
        scored = np.unique(self._folds[self._readable])[: self.member.scored_folds].tolist()
        fewest = [rarer_count(self._labels[self._rows_outside(fold)]) for fold in scored or [None]]
        if min(fewest) < FEWEST_TRAINING_ROWS // 4:
            log.info("Skipped `%s`: too few rows of each label have its fields.", self.name)
            return None

        out_of_fold = np.full(len(folds), np.nan)
        for fold in scored:
            items = [self.splits.train[index].item for index in np.flatnonzero(folds == fold)]
            out_of_fold[folds == fold] = self._logits(fold, items, _stage(fold))
        final = None if self.member.refit else scored[0]
        model = self._fit(final)
        items = [row.item for row in self.splits.validation]
        validation = self._logits(final, items, "validation")

        scale, offset = (
            calibration(out_of_fold, labels_of(self.splits.train))
            if scored
            else calibration(validation, labels_of(self.splits.validation))
        )
        spec = msgspec.structs.replace(self._spec, scale=scale, offset=offset)
        return FittedMember(
            spec, model, self._assets, scale * out_of_fold + offset, scale * validation + offset
        )

    def _fit(self, fold: int | None) -> FittedModel:
        """The model that never saw `fold`."""
        stage = _stage(fold)
        stem = self._folder / stage.replace(" ", "-")

        def fit() -> FittedModel:
            rows = self._rows_outside(fold)
            progress = partial(self.progress, f"{self.name}: fitting, {stage}")
            progress(0, 1)
            checkpoint = stem.with_suffix(".checkpoint")
            job = Job(
                rows, self._labels[rows], self._weights(rows), self.seed, checkpoint, progress
            )
            model = self.member.model.fit(self._prepared, job)
            progress(1, 1)
            return model

        model = once(stem.with_suffix(".pickle"), fit)
        stem.with_suffix(".checkpoint").unlink(missing_ok=True)
        return model

    def _logits(self, fold: int | None, items: Sequence[Item], stage: str) -> Floats:
        """From the model that never saw `fold`."""

        def score() -> Floats:
            expert = Expert(self._spec, self._extract, self._fit(fold).predict)
            parts: list[Floats] = []
            for batch in batches(items):
                parts.append(expert.logits(batch))
                self.progress(f"{self.name}: scoring, {stage}", sum(map(len, parts)), len(items))
            return np.concatenate(parts)

        return once(self._folder / f"logits-{_digest(fold, items)}.pickle", score)

    def _rows_outside(self, fold: int | None) -> Indices:
        return np.compress(self._folds[self._readable] != fold, self._readable)

    def _weights(self, rows: Indices) -> Floats:
        weights: Floats = self._lessons.weights[rows]
        if not self.member.balance:
            return weights
        # Within each file, so that recognising the file says nothing of the label.
        examples = (self.splits.train[index] for index in self._lessons.rows[rows])
        cells = [f"{int(bool(row.fake))} {row.source}" for row in examples]
        _, cell_of, sizes = np.unique(cells, return_inverse=True, return_counts=True)
        return np.asarray(weights * len(rows) / len(sizes) / sizes[cell_of])

    @cached_property
    def _lessons(self) -> Lessons:
        return lessons_for(self.member, self.splits.train, self.seed)

    @cached_property
    def _folds(self) -> Indices:
        return self.splits.folds[self._lessons.rows]

    @cached_property
    def _labels(self) -> Indices:
        return labels_of(self.splits.train)[self._lessons.rows]

    @cached_property
    def _readable(self) -> Indices:
        if self.member.features.reads == "text":
            return np.arange(len(self._lessons.items))
        return np.unique(self._extract(self._lessons.items).owners)

    @cached_property
    def _prepared(self) -> Any:
        model: BaseModel = self.member.model
        return model.prepare(self.member.features, self._extract, self._lessons.items)

    @cached_property
    def _extract(self) -> Extractor:
        return self.member.features.extractor(self._assets)

    @cached_property
    def _spec(self) -> ExpertSpec:
        member = self.member
        return ExpertSpec(
            features=member.features,
            output=member.model.output,
            deferred=member.deferred,
            kinds=member.kinds,
        )

    @cached_property
    def _folder(self) -> Path:
        member = self.member
        rows = [(row.item, row.fake, row.source.name) for row in self.splits.train]
        settings = member.features, member.model, member.balance, self.seed
        chosen = member.kinds, member.weights, member.sentences
        return (
            self.run / f"{self.name}-{_digest(settings, chosen, rows, self.splits.folds.tolist())}"
        )

    @property
    def _assets(self) -> Path:
        return self._folder / "assets"


def _stage(fold: int | None) -> str:
    return "all rows" if fold is None else f"fold {fold + 1}"


def _digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:12]
