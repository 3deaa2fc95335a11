"""Fits each peer to the rows that a workload's bundle learned from, once.

Settings are chosen by accuracy on the `dev` rows of the very sets that are then scored.
"""

import logging
import random
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from assay_cli.options import run_folder
from assay_training.checkpoints import save
from assay_training.data import labels_of
from benchmarks.speed.workloads import Workload, trained

log = logging.getLogger(__name__)

# Two labels need few dimensions, and fewer are faster. One thread makes a fit repeatable.
_FAST_TEXT = {"dim": 16, "lr": 0.5, "thread": 1, "verbose": 0}
_SUBWORDS = ((0, 0), (3, 5), (2, 6))
# Epochs times rows.
_ROWS_SHOWN = (200_000, 600_000)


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
        for c, weights in ((0.3, "balanced"), (1, "balanced"), (1, None), (4, None)):
            svm = LinearSVC(C=c, class_weight=weights, random_state=0).fit(seen, labels_of(train))
            fits.append((accuracy := svm.score(unseen, labels_of(dev)), vectoriser, svm))
            log.info("%s, lowercase=%s: %.2f%% on dev rows", svm, lowercase, 100 * accuracy)
    save(path, make_pipeline(*max(fits, key=lambda fit: fit[0])[1:]))
    return path


def fast_text_for(workload: Workload) -> Path:
    """For `fast_text.load`. Of settings that are as accurate, the one that is listed first wins."""
    import fasttext  # noqa: PLC0415

    from benchmarks.speed.peers import fast_text  # noqa: PLC0415

    folder = _place(workload, "fasttext")
    if folder.exists():
        return folder
    train, dev = workload.training_rows(), replace(workload, split="dev")
    random.Random(0).shuffle(train)
    (draft := folder.with_suffix(".draft")).mkdir(exist_ok=True)
    lines, best = draft / "train.txt", 0.0
    for lowercase in (True, False):
        texts = fast_text.prepared([row.item.wording for row in train], lowercase=lowercase)
        labelled = zip(labels_of(train), texts, strict=True)
        lines.write_text("".join(f"{fast_text.LABELS[at]} {text}\n" for at, text in labelled))
        for (minn, maxn), words, shown in product(_SUBWORDS, (1, 2), _ROWS_SHOWN):
            settings = {
                "minn": minn,
                "maxn": maxn,
                "wordNgrams": words,
                "epoch": shown // len(train),
            }
            model = fasttext.train_supervised(str(lines), **_FAST_TEXT, **settings)
            predict = fast_text.predictor(model, lowercase=lowercase)
            accuracy = dev.accuracy(predict([row.item.wording for row in dev.rows]))
            log.info("%s, lowercase=%s: %.2f%% on dev rows", settings, lowercase, 100 * accuracy)
            if accuracy > best:
                best = accuracy
                model.save_model(str(draft / fast_text.MODEL_FILE))
                if lowercase:
                    (draft / fast_text.LOWERCASE_MARK).touch()
                else:
                    (draft / fast_text.LOWERCASE_MARK).unlink(missing_ok=True)
    lines.unlink()
    return draft.rename(folder)


def minilm_for(workload: Workload) -> Path:
    """For `minilm.load`. Assay's trainer fine-tunes it, with the recipe beside this file."""
    folder = _place(workload, "minilm")
    if folder.exists():
        return folder
    from benchmarks.speed.peers.minilm_export import export  # noqa: PLC0415

    name = f"minilm-{workload.name}"
    bundle = trained(
        str(Path(__file__).with_name(f"{name}.toml")), workload.name, workload.cache / name
    )
    (draft := folder.with_suffix(".draft")).mkdir(exist_ok=True)
    export(run_folder(bundle), draft)
    return draft.rename(folder)


def _place(workload: Workload, name: str) -> Path:
    folder = workload.cache / "peers" / f"{workload.name}-{workload.kind}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name
