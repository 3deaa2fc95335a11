"""Finds fastText's most accurate setting. Its own search would ignore how text is prepared."""

import logging
import random
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import fasttext

from benchmarks.speed.peers import fast_text
from benchmarks.speed.workloads import Workload

log = logging.getLogger(__name__)

# More dimensions only slow it, with two labels. Each thread fills a tenth of the weights with
# starting values, so with fewer than its usual 12 the rest are whatever the memory held.
_FIXED = {"dim": 16, "lr": 0.5, "thread": 12, "verbose": 0}
# The quickest come first, and win a tie.
_SUBWORDS, _LONGEST_PHRASES = ((0, 0), (3, 5), (2, 6)), (1, 2)
_FEWEST_EPOCHS, _FEWEST_ROWS_SHOWN = 5, 200_000


def search(workload: Workload, folder: Path) -> None:
    """Every way of reading the text, then the best of them with three times the epochs."""
    train, dev = workload.training_rows(), replace(workload, split="dev")
    random.Random(0).shuffle(train)
    lines = folder / "train.txt"
    tried: list[tuple[float, bool, dict[str, Any]]] = []

    def fit(lowercase: bool, settings: dict[str, Any]) -> None:
        texts = fast_text.prepared([row.item.wording for row in train], lowercase=lowercase)
        labels = (fast_text.LABELS[bool(row.fake)] for row in train)
        lines.write_text("".join(map("{} {}\n".format, labels, texts, strict=True)), "utf-8")
        model = fasttext.train_supervised(str(lines), **_FIXED, **settings)
        predict = fast_text.predictor(model, lowercase=lowercase)
        accuracy = dev.accuracy(predict([row.item.wording for row in dev.rows]))
        log.info("%s, lowercase=%s: %.2f%% on dev rows", settings, lowercase, 100 * accuracy)
        if all(accuracy > earlier for earlier, _, _ in tried):
            model.save_model(str(folder / fast_text.MODEL_FILE))
        tried.append((accuracy, lowercase, settings))

    epochs = max(_FEWEST_EPOCHS, _FEWEST_ROWS_SHOWN // len(train))
    for (minn, maxn), words, lowercase in product(_SUBWORDS, _LONGEST_PHRASES, (False, True)):
        fit(lowercase, {"minn": minn, "maxn": maxn, "wordNgrams": words, "epoch": epochs})
    _, lowercase, settings = max(tried, key=lambda one: one[0])
    fit(lowercase, settings | {"epoch": 3 * epochs})
    lines.unlink()
    if lowercase:
        (folder / fast_text.LOWERCASE_MARK).touch()
