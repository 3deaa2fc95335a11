"""Divides rows into folds."""

from collections.abc import Sequence

import numpy as np

from assay.arrays import Indices
from assay.errors import InputError
from assay_training.data import Example, labels_of
from assay_training.duplicates import near_duplicate_sets, text_key

_NOTABLE_GAP = 0.1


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


def typical_first(rows: Sequence[Example], folds: Indices) -> list[int]:
    """The folds, by how near each is to its due share of each label. Groups make them uneven."""
    counts = np.zeros((folds.max() + 1, 2))
    np.add.at(counts, (folds, labels_of(rows)), 1)
    gaps = np.abs(counts / counts.mean(axis=0) - 1).sum(axis=1)
    return list(np.argsort(gaps // _NOTABLE_GAP, kind="stable").tolist())
