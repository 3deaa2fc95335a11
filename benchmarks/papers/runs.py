"""Runs a recipe under a protocol. Finished runs are saved, and are not repeated."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from assay import Scorer, Verdict
from assay.arrays import Floats, Indices
from assay.bundle import Manifest
from assay_export.card import Finding
from assay_export.writer import write_bundle
from assay_training.checkpoints import digest, once
from assay_training.cross_validation import cross_validate
from assay_training.data import Example, labels_of
from assay_training.evaluation import scores_of
from assay_training.progress import Progress
from assay_training.recipe import Recipe
from assay_training.recipe_files import load_recipe
from assay_training.rows import Rows
from assay_training.training import fit


class Outcome(NamedTuple):
    """An unscored row has the score 0, and NaN from an expert that did not run."""

    labels: Indices
    scores: Floats
    experts: dict[str, Floats]
    # Of training and export. Less, if an earlier run left fits in the folder.
    cpu_seconds: float = 0.0
    manifest: Manifest | None = None
    findings: Sequence[Finding] = ()


class Section(NamedTuple):
    """Markdown for the page by its placeholder, and each method's outcome with that of `gated`."""

    parts: dict[str, str]
    pairs: dict[str, tuple[Outcome, Outcome]]


@dataclass(frozen=True)
class Runner:
    """`name` is a folder, in which the recipes of one protocol share their fits."""

    folder: Path
    progress: Progress

    def split(self, name: str, rows: Rows, recipe: str, *changes: str) -> Outcome:
        """Scored by the exported bundle."""
        chosen = load_recipe(recipe, changes)

        def run() -> Outcome:
            started = time.process_time()
            fitted = fit(chosen, rows, self.folder / name / "run", self.progress)
            manifest = write_bundle(fitted, bundle := self.folder / name / recipe)
            seconds = time.process_time() - started
            found = _outcome(rows.test, Scorer.load(bundle).score(row.item for row in rows.test))
            return found._replace(cpu_seconds=seconds, manifest=manifest, findings=fitted.findings)

        return self._saved(name, chosen, [rows.train, rows.validation or (), rows.test], run)

    def folds(
        self, name: str, rows: Sequence[Example], count: int, recipe: str, *changes: str
    ) -> Outcome:
        """Scored by the fitted models."""
        chosen, own = load_recipe(recipe, changes), f"{name}-{count}"

        def run() -> Outcome:
            folder = self.folder / own / "run"
            return _outcome(rows, cross_validate(chosen, rows, count, folder, self.progress))

        return self._saved(own, chosen, [rows], run)

    def _saved(
        self, name: str, recipe: Recipe, parts: list[Sequence[Example]], run: Callable[[], Outcome]
    ) -> Outcome:
        key = digest(recipe, [[(row.item, row.fake) for row in rows] for rows in parts])
        return once(self.folder / name / f"{recipe.name}-{key}.pickle", run)


def _outcome(rows: Sequence[Example], verdicts: Sequence[Verdict]) -> Outcome:
    names = dict.fromkeys(name for verdict in verdicts for name in verdict.experts)
    return Outcome(
        labels_of(rows),
        scores_of(verdicts),
        {name: np.array([v.experts.get(name) for v in verdicts], np.float64) for name in names},
    )
