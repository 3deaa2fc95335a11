"""Divides labelled rows into training folds and validation rows, with no text on both sides."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from assay.arrays import Indices, Mask
from assay.errors import InputError
from assay.scope import Scope
from assay_training.data import Example, labels_of, read_labelled
from assay_training.duplicates import near_duplicate_sets, text_key
from assay_training.languages import fit_scope
from assay_training.sources import Sources

log = logging.getLogger(__name__)

# Of each label. With fewer, neither a gate nor a threshold means anything.
FEWEST_TRAINING_ROWS = 20
FEWEST_VALIDATION_ROWS = 5
HELD_OUT = 1 / 6
_MOST_PARTS = 20
_NOTABLE_GAP = 0.1


@dataclass(frozen=True)
class Splits:
    train: list[Example]
    folds: Indices
    validation: list[Example]
    scope: Scope


class Rows(NamedTuple):
    """As they were given. With `validation` None, training may set some rows aside."""

    train: Sequence[Example]
    validation: Sequence[Example] | None = None
    test: Sequence[Example] = ()


def read_rows(sources: Sources) -> Rows:
    files = read_labelled([*sources.data, *sources.validation, *sources.test], sources.layout)
    data, given = (
        [row for path in dict.fromkeys(paths) for row in files[path]]
        for paths in (sources.data, sources.validation)
    )
    test = [row for row in data + given if row.split == "test"]
    for path in dict.fromkeys(sources.test):
        # A file of dev rows alone, named only as a test file, is to be measured on.
        is_measured = {row.split for row in files[path]} == {"dev"} and path not in (
            *sources.data,
            *sources.validation,
        )
        test += [row for row in files[path] if is_measured or row.split in ("test", None)]
    train = [row for row in data if row.split in ("train", None)]
    if not sources.validation:
        dev = [row for row in data if row.split == "dev" and row.fake is not None]
        return Rows(train, dev or None, test)
    # A file that is given as both has its own splits.
    own = {row.source for row in data}
    chosen = [r for r in given if (r.split == "dev" if r.source in own else r.split != "test")]
    return Rows(train, chosen, test)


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


def assign_folds(rows: Sequence[Example], folds: int, seed: int) -> Indices:
    """A fold never cuts through a group or, for rows with none, a set of near-duplicates."""
    sets = iter(near_duplicate_sets([text_key(row.item) for row in rows if row.group is None]))
    names = [f"set {next(sets)}" if row.group is None else f"group {row.group}" for row in rows]
    _, unit_of = np.unique(names, return_inverse=True)
    counts = np.zeros((unit_of.max() + 1, 2))
    np.add.at(counts, (unit_of, labels_of(rows)), 1)
    if len(counts) < 2:
        raise InputError("the training rows form one group. Use finer `group` values, or none")
    folds = min(folds, len(counts))
    # Largest first, each to the fold that is shortest of its labels. scikit-learn's
    # StratifiedGroupKFold does the same, but takes minutes over 100,000 groups.
    shares = counts / counts.sum(axis=0).clip(1)
    shuffled = np.random.default_rng(seed).permutation(len(counts))
    filled = np.zeros((folds, 2))
    fold_of = np.empty(len(counts), np.intp)
    for unit in shuffled[np.argsort(-counts[shuffled].sum(axis=1), kind="stable")]:
        fold_of[unit] = np.argmin(filled @ shares[unit])
        filled[fold_of[unit]] += shares[unit]
    return fold_of[unit_of]


def typical_first(splits: Splits) -> list[int]:
    """The folds, by how near each is to its due share of each label. Groups make them uneven."""
    counts = np.zeros((splits.folds.max() + 1, 2))
    np.add.at(counts, (splits.folds, labels_of(splits.train)), 1)
    gaps = np.abs(counts / counts.mean(axis=0) - 1).sum(axis=1)
    return list(np.argsort(gaps // _NOTABLE_GAP, kind="stable").tolist())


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
