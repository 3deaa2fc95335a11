"""Fits one member of a recipe: its out-of-fold logits, and the model that is exported."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from assay import Item
from assay.arrays import Floats, Indices, Mask, sigmoid
from assay.batches import batches
from assay.bundle import ExpertSpec
from assay.expert import Expert
from assay_export.writer import FittedModel
from assay_training.checkpoints import digest, once
from assay_training.data import labels_of
from assay_training.feature_work import FeatureWork, identity
from assay_training.folds import typical_first
from assay_training.lessons import Lessons, lessons_for
from assay_training.logistic import calibration
from assay_training.models.base import BaseModel, Job
from assay_training.progress import Progress
from assay_training.recipe import Member
from assay_training.splits import FEWEST_TRAINING_ROWS, Splits, rarer_count


class FittedMember(NamedTuple):
    """The logits are calibrated, and NaN for the rows that the member did not score."""

    spec: ExpertSpec
    model: FittedModel
    assets: Path
    out_of_fold: Floats
    validation: Floats
    # The training rows in folds that, to save time, it was not fitted for.
    passed_over: Mask
    # What a grid search chose.
    chosen: Mapping[str, Any] = {}


@dataclass
class MemberTrainer:
    """Each fit is saved under a digest of what it depends on, and is never done twice."""

    name: str
    member: Member
    splits: Splits
    seed: int
    run: Path
    progress: Progress
    # By folder. The members of one run share this.
    works: dict[Path, FeatureWork] = field(default_factory=dict)
    # By the same folder. The choices of one grid share this.
    prepared: dict[Path, Any] = field(default_factory=dict)

    def write_assets(self) -> FeatureWork:
        features, folder = self.member.features, self._folder
        if features.shared:
            folder = self.run / f"features-{digest(self._spec.features)}"
        work = self.works.setdefault(folder, FeatureWork(features, folder, self.progress))

        def write() -> None:
            work.write_assets([row.item for row in self.splits.train])
            self.member.model.write_assets(work.assets)

        once(folder / "assets.pickle", write)
        return work

    def has_rows(self) -> bool:
        """Whether enough rows have the fields that the member reads."""
        outside = [self._rows_outside(fold) for fold in self._scored] or [self._readable]
        return min(rarer_count(self._labels[rows]) for rows in outside) >= FEWEST_TRAINING_ROWS // 4

    def trial(self) -> tuple[Floats, Indices]:
        """Scores of rows that their model never saw, with the rows' labels."""
        logits, labels = self._unseen
        scale, offset = calibration(logits, labels)
        return sigmoid(scale * logits + offset), labels

    def train(self) -> FittedMember:
        scale, offset = calibration(*self._unseen)
        return FittedMember(
            msgspec.structs.replace(self._spec, scale=scale, offset=offset),
            self._fit(self._final),
            self._work.assets,
            scale * self._out_of_fold + offset,
            scale * self._validation + offset,
            np.isin(self.splits.folds, np.setdiff1d(self._folds[self._readable], self._scored)),
        )

    @property
    def _unseen(self) -> tuple[Floats, Indices]:
        if self._scored:
            return self._out_of_fold, labels_of(self.splits.train)
        return self._validation, labels_of(self.splits.validation)

    @cached_property
    def _out_of_fold(self) -> Floats:
        folds = self.splits.folds
        logits = np.full(len(folds), np.nan)
        for fold in self._scored:
            items = [self.splits.train[index].item for index in np.flatnonzero(folds == fold)]
            logits[folds == fold] = self._logits(fold, items, _stage(fold))
        return logits

    @cached_property
    def _validation(self) -> Floats:
        items = [row.item for row in self.splits.validation]
        return self._logits(self._final, items, "validation") if items else np.empty(0)

    @cached_property
    def _scored(self) -> list[int]:
        own = set(self._folds[self._readable].tolist())
        return [
            fold for fold in typical_first(self.splits.train, self.splits.folds) if fold in own
        ][: self.member.scored_folds]

    @property
    def _final(self) -> int | None:
        return None if self.member.refit else self._scored[0]

    def _fit(self, fold: int | None) -> FittedModel:
        """The model that never saw `fold`."""
        stage = _stage(fold)
        stem = self._folder / stage.replace(" ", "-")

        def fit() -> FittedModel:
            rows = self._rows_outside(fold)
            progress = partial(self.progress, f"{self.name}: fitting, {stage}")
            progress(0, 1)
            self._folder.mkdir(exist_ok=True)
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
            expert = Expert(self._spec, self._work.extract, self._fit(fold).predict)
            parts: list[Floats] = []
            for batch in batches(items):
                parts.append(expert.logits(batch))
                self.progress(f"{self.name}: scoring, {stage}", sum(map(len, parts)), len(items))
            return np.concatenate(parts)

        return once(self._folder / f"logits-{digest(fold, items)}.pickle", score)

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
        return np.unique(self._work.extract(self._lessons.items).owners)

    @property
    def _prepared(self) -> Any:
        model: BaseModel = self.member.model
        if self._work.folder not in self.prepared:
            self.prepared[self._work.folder] = model.prepare(self._work, self._lessons.items)
        return self.prepared[self._work.folder]

    @cached_property
    def _work(self) -> FeatureWork:
        return self.write_assets()

    @cached_property
    def _spec(self) -> ExpertSpec:
        member = self.member
        return ExpertSpec(
            features=identity(member.features),
            output=member.model.output,
            deferred=member.deferred,
            kinds=member.kinds,
        )

    @cached_property
    def _folder(self) -> Path:
        member = self.member
        rows = [(row.item, row.fake, row.source.name) for row in self.splits.train]
        settings = self._spec.features, member.model.identity(), member.balance, self.seed
        chosen = member.kinds, member.weights, member.sentences
        return (
            self.run / f"{self.name}-{digest(settings, chosen, rows, self.splits.folds.tolist())}"
        )


def _stage(fold: int | None) -> str:
    return "all rows" if fold is None else f"fold {fold + 1}"
