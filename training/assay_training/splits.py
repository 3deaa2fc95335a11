"""Divides labelled rows into training folds and validation rows, with no text on both sides."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from assay.arrays import Indices, Mask
from assay.errors import InputError
from assay.scope import Scope
from assay_training.data import Example, labels_of
from assay_training.duplicates import text_key
from assay_training.folds import assign_folds
from assay_training.languages import fit_scope
from assay_training.rows import Rows

log = logging.getLogger(__name__)

# Of each label. With fewer, neither a gate nor a threshold means anything.
FEWEST_TRAINING_ROWS = 20
FEWEST_VALIDATION_ROWS = 5
HELD_OUT = 1 / 6
_MOST_PARTS = 20


@dataclass(frozen=True)
class Splits:
    train: list[Example]
    folds: Indices
    validation: list[Example]
    scope: Scope


def make_splits(
    rows: Rows, folds: int, seed: int, languages: tuple[str, ...] = (), held_out: float = HELD_OUT
) -> Splits:
    scope = fit_scope(languages, (row.item.wording for row in rows.train))
    train = _usable(rows.train, scope, "training")
    validation = _usable(rows.validation or (), scope, "validation")
    require_enough(train)
    if rows.validation is None and held_out:
        held = _set_aside(train, held_out, seed)
        validation = [row for row, is_held in zip(train, held, strict=True) if is_held]
        train = [row for row, is_held in zip(train, held, strict=True) if not is_held]
        log.info("No --val file and no dev rows: %s rows are set aside.", f"{len(validation):,}")

    validation = without_repeats(validation, rows.test, "validation")
    train = without_repeats(train, [*validation, *rows.test], "training")
    require_enough(train)
    if rows.validation is not None or held_out:
        require_enough(validation, FEWEST_VALIDATION_ROWS, "validation")
    splits = Splits(train, assign_folds(train, folds, seed), validation, scope)
    labels = labels_of(train)
    outside = (labels[splits.folds != fold] for fold in np.unique(splits.folds))
    if min(map(rarer_count, outside)) < FEWEST_VALIDATION_ROWS:
        raise InputError(
            "one group, or one set of near-duplicates, holds nearly all rows of a label. Add rows "
            "from elsewhere, or use finer `group` values or none"
        )
    return splits


def rarer_count(labels: Indices) -> int:
    return int(np.bincount(labels, minlength=2).min())


def _set_aside(rows: Sequence[Example], share: float, seed: int) -> Mask:
    """Of the parts with enough of both labels, the one nearest its due size. Groups are uneven."""
    taken, count = (
        max(Fraction(share), Fraction(1, _MOST_PARTS))
        .limit_denominator(_MOST_PARTS)
        .as_integer_ratio()
    )
    parts, labels = assign_folds(rows, count, seed), labels_of(rows)
    fit: list[Mask] = [
        held
        for held in ((parts - first) % count < taken for first in np.unique(parts))
        if rarer_count(labels[held]) >= FEWEST_VALIDATION_ROWS
        and rarer_count(labels[~held]) >= FEWEST_TRAINING_ROWS
    ]
    if not fit:
        raise InputError(
            f"cannot set aside {FEWEST_VALIDATION_ROWS} rows of each label for validation without "
            "cutting through a group or leaving too few. Give a --val file, or more rows"
        )
    return min(fit, key=lambda held: abs(held.mean() - share))


def _usable(rows: Iterable[Example], scope: Scope, role: str) -> list[Example]:
    rows = list(rows)
    kept = [row for row in rows if row.fake is not None and not scope.refusal(row.item.wording)]
    if left_out := len(rows) - len(kept):
        log.info(
            "Left out %s %s rows: no label, too few words or another language.",
            f"{left_out:,}",
            role,
        )
    return kept


def without_repeats(rows: Sequence[Example], others: Sequence[Example], role: str) -> list[Example]:
    """Within a split too: a crawled error page can recur often enough to set a threshold."""
    taken = {text_key(row.item) for row in others}
    kept: dict[object, Example] = {}
    for row in rows:
        if (key := text_key(row.item)) not in taken:
            kept.setdefault((key, row.fake, row.item.author), row)
    if removed := len(rows) - len(kept):
        log.info("Removed %s %s rows whose text recurs, there or later.", f"{removed:,}", role)
    return list(kept.values())


def require_enough(
    rows: Sequence[Example], fewest: int = FEWEST_TRAINING_ROWS, role: str = "training"
) -> None:
    labels = labels_of(rows)
    if rarer_count(labels) < fewest:
        raise InputError(
            f"{role} needs at least {fewest} rows labelled fake and {fewest} labelled real, and "
            f"has {labels.sum():,} and {len(rows) - labels.sum():,}. Add rows, or a file with the "
            "other label. Unlabelled rows, test rows and repeats of a text are not counted"
        )
