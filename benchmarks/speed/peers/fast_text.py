"""fastText. Its folder holds the model, and a mark if that learned from lower-cased text."""

from pathlib import Path
from typing import Any

import fasttext

from benchmarks.speed.peers import Predict

MODEL_FILE, LOWERCASE_MARK = "model.bin", "lowercase"
LABELS = ("__label__real", "__label__fake")
_MARKS = ".!?,'/()"


def load(path: Path) -> Predict:
    model = fasttext.load_model(str(path / MODEL_FILE))
    return predictor(model, lowercase=(path / LOWERCASE_MARK).exists())


def predictor(model: Any, *, lowercase: bool) -> Predict:
    def predict(texts: list[str]) -> list[float]:
        labels, chances = model.predict(prepared(texts, lowercase=lowercase))
        return [
            float(chance[0]) if label[0] == LABELS[True] else 1 - float(chance[0])
            for label, chance in zip(labels, chances, strict=True)
        ]

    return predict


def prepared(texts: list[str], *, lowercase: bool) -> list[str]:
    """With punctuation set apart, as its tutorial advises. All in one string, for speed."""
    joined = "\n".join([text.replace("\n", " ") for text in texts])
    for mark in _MARKS:
        joined = joined.replace(mark, f" {mark} ")
    return (joined.lower() if lowercase else joined).split("\n")
