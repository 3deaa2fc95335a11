"""Measures a bundle on labelled rows. It needs none of the training libraries."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from assay import Item, Scorer
from assay.arrays import Floats
from assay.bundle import file_hash
from assay.ensemble import Ensemble
from assay.errors import InputError
from assay_training.data import Example
from assay_training.metrics import Figures, auc, classification, share

Report: TypeAlias = dict[str, str | float | dict[str, Figures] | None]


def evaluate(scorer: Scorer, rows: Sequence[Example]) -> Report:
    """An unscored row counts as one that was called real, so that refusing gains nothing."""
    labelled = [row for row in rows if row.fake is not None]
    if not labelled:
        raise InputError("no row is labelled fake or real. Each needs a `label` field")
    items = [row.item for row in labelled]
    labels = np.array([row.fake for row in labelled], np.intp)
    verdicts = scorer.score(items)
    scores = np.array([verdict.score or 0.0 for verdict in verdicts])
    given = np.array([verdict.label for verdict in verdicts])

    experts = {}
    for name in scorer.ensemble.experts:
        own = np.array([verdict.experts[name] for verdict in verdicts], np.float64)
        experts[name] = {"ran_on": share(~np.isnan(own)), "auc": auc(own, labels)}

    text_alone = author_alone = None
    of_text, of_author = scorer.ensemble.reading("text"), scorer.ensemble.reading("author")
    if of_text.experts and any(experts[name]["ran_on"] for name in of_author.experts):
        has_author = np.array([item.author is not None for item in items])
        text_alone = auc(_scores(scorer, of_text, items), labels)
        author_alone = auc(_scores(scorer, of_author, items)[has_author], labels[has_author])

    return {
        "model": scorer.model,
        "rows": len(labelled),
        "fake_rows": int(labels.sum()),
        "unlabelled_rows": len(rows) - len(labelled),
        **classification(scores, labels),
        "auc_text_alone": text_alone,
        "auc_author_alone": author_alone,
        "fake_flagged": share(given[labels == 1] == "flagged"),
        "real_flagged": share(given[labels == 0] == "flagged"),
        "uncertain": share(given == "uncertain"),
        "unscored": share(given == "unscored"),
        "experts": experts,
    }


def _scores(scorer: Scorer, ensemble: Ensemble, items: Sequence[Item]) -> Floats:
    verdicts = Scorer(scorer.manifest, ensemble, scorer.scope, scorer.placement).score(items)
    return np.array([verdict.score or 0.0 for verdict in verdicts])


def rows_used_in_training(scorer: Scorer, rows: Sequence[Example]) -> int:
    """Rows other than test rows, in files that the bundle was trained or calibrated on."""
    known = {file.sha256 for file in scorer.manifest.training_data}
    paths = {row.source for row in rows}
    used = {path for path in paths if path.is_file() and file_hash(path) in known}
    return sum(row.source in used and row.split != "test" for row in rows)
