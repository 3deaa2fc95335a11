"""The rows and splits of each experiment."""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np

from assay_training.cross_validation import distinct
from assay_training.data import Example, labels_of, read_labelled
from assay_training.folds import assign_folds
from assay_training.rows import Rows, read_rows
from assay_training.sources import Sources, find_files

# Of the paper's simulated rows.
SCALING_FAKE_SHARE = 0.035
_PARTS = 20


@cache
def pooled(*patterns: str) -> list[Example]:
    """Without repeats. The papers split at random, so the files' splits and groups are dropped."""
    files = read_labelled(find_files(f"{pattern}.jsonl.gz" for pattern in patterns))
    return distinct([row._replace(split=None, group=None) for own in files.values() for row in own])


def held_out(rows: Sequence[Example], share: float) -> Rows:
    """Stratified, and with near-duplicates on one side."""
    held = assign_folds(rows, _PARTS, seed=0) < round(share * _PARTS)
    return Rows(list(compress(rows, ~held)), None, list(compress(rows, held)))


def constraint(*, measured_on: str) -> Rows:
    """Whatever comes before the measured file is learned from."""
    train, val, test = (_constraint(part) for part in ("train", "val", "test"))
    return read_rows(
        Sources(train, test=val) if measured_on == "val" else Sources(train, val, test)
    )


def scaling(size: int) -> Rows:
    """Real posts from all sets, with the paper's share of fakes."""
    rows = pooled("posts/*", "ordinary/*_posts", "ordinary/health_headlines")
    labels, random = labels_of(rows), np.random.default_rng(0)
    fakes = round(SCALING_FAKE_SHARE * size)
    chosen = np.concatenate(
        [
            random.choice(np.flatnonzero(labels == label), count, replace=False)
            for label, count in enumerate((size - fakes, fakes))
        ]
    )
    return held_out([rows[index] for index in np.sort(chosen)], 0.35)


def _constraint(part: str) -> list[Path]:
    return find_files([f"posts/constraint_{part}.jsonl.gz"])
