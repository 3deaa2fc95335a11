"""Scores every row with an ensemble that was trained without it."""

import logging
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from assay import Verdict
from assay.errors import InputError
from assay_training.data import Example
from assay_training.folds import assign_folds
from assay_training.progress import Progress, silent
from assay_training.recipe import Recipe
from assay_training.rows import Rows
from assay_training.splits import require_enough, without_repeats
from assay_training.training import fit

log = logging.getLogger(__name__)


def distinct(rows: Sequence[Example]) -> list[Example]:
    """The labelled rows, without repeats. A repeat would be counted twice."""
    kept = without_repeats([row for row in rows if row.fake is not None], (), "labelled")
    require_enough(kept)
    return kept


def cross_validate(
    recipe: Recipe, rows: Sequence[Example], folds: int, run: Path, progress: Progress = silent
) -> list[Verdict]:
    """The whole recipe is run for each fold, so no choice is made on the rows that it scores."""
    fold_of = assign_folds(rows, folds, recipe.seed)
    if (count := len(np.unique(fold_of))) < folds:
        raise InputError(
            f"the rows form only {count} groups, too few for {folds} folds. Use fewer folds, or "
            "finer `group` values"
        )
    verdicts: dict[int, Verdict] = {}
    for fold in range(folds):
        log.info("Fold %d of %d.", fold + 1, folds)
        held = fold_of == fold
        train, test = (list(compress(rows, chosen)) for chosen in (~held, held))
        scorer = fit(recipe, Rows(train, None, test), run, progress).scorer()
        given = scorer.score(row.item for row in test)
        verdicts.update(zip(np.flatnonzero(held).tolist(), given, strict=True))
    return [verdicts[index] for index in range(len(rows))]
