"""Fits each peer to the rows that a workload's bundle learned from, once.

Settings are chosen by accuracy on the `dev` rows of the very sets that are then scored.
"""

import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from assay_training.checkpoints import save
from assay_training.data import labels_of
from benchmarks.speed.workloads import Workload

log = logging.getLogger(__name__)


def tfidf_for(workload: Workload) -> Path:
    """For `tfidf.load`."""
    path = _place(workload, "tfidf.pickle")
    if path.exists():
        return path
    train, dev = workload.training_rows(), workload.rows_of("dev")
    fits = []
    # Keeping the case of articles would double the largest vocabulary, and slow the peer.
    for lowercase in (True, False) if workload.kind == "post" else (True,):
        vectoriser = TfidfVectorizer(
            analyzer="char",
            ngram_range=(2, 5),
            lowercase=lowercase,
            sublinear_tf=True,
            min_df=2 if workload.kind == "post" else 5,
            dtype=np.float32,
        )
        seen = vectoriser.fit_transform(row.item.wording for row in train)
        unseen = vectoriser.transform(row.item.wording for row in dev)
        for c, weights in ((1, "balanced"), (1, None), (4, None), (16, None)):
            svm = LinearSVC(C=c, class_weight=weights, random_state=0).fit(seen, labels_of(train))
            fits.append((accuracy := svm.score(unseen, labels_of(dev)), vectoriser, svm))
            log.info("%s, lowercase=%s: %.2f%% on dev rows", svm, lowercase, 100 * accuracy)
    save(path, make_pipeline(*max(fits, key=lambda fit: fit[0])[1:]))
    return path


def fast_text_for(workload: Workload) -> Path:
    """For `fast_text.load`."""

    def fill(folder: Path) -> None:
        from benchmarks.speed.peers.fast_text_search import search  # noqa: PLC0415

        search(workload, folder)

    return _filled(_place(workload, "fasttext"), fill)


def minilm_for(workload: Workload) -> Path:
    """For `minilm.load`."""

    def fill(folder: Path) -> None:
        from benchmarks.speed.peers.minilm_export import export, fine_tuned  # noqa: PLC0415

        export(fine_tuned(workload), folder)

    return _filled(_place(workload, "minilm"), fill)


def _filled(folder: Path, fill: Callable[[Path], None]) -> Path:
    """An interruption leaves no folder that passes for a whole one."""
    if not folder.exists():
        (draft := folder.with_suffix(".draft")).mkdir(exist_ok=True)
        fill(draft)
        draft.rename(folder)
    return folder


def _place(workload: Workload, name: str) -> Path:
    folder = workload.cache / "peers" / f"{workload.name}-{workload.kind}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name
