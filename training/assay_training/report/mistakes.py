"""Where a bundle and the labels disagree: how often, and the worst cases."""

from typing import NamedTuple, get_args

import numpy as np

from assay.figures import CUTOFF
from assay.verdict import Label
from assay_training.data import Example
from assay_training.evaluation import Evaluation

_SHOWN = 8
_EXCERPT_CHARS = 280


class Mistake(NamedTuple):
    row: Example
    excerpt: str
    score: float
    given: str


def confusion(evaluation: Evaluation, label: int) -> dict[str, int]:
    """How many rows with this label fell on each side of the cutoff, and got each verdict."""
    own = evaluation.labels == label
    given, high = evaluation.given[own], evaluation.scores[own] >= CUTOFF
    verdicts = {name: int((given == name).sum()) for name in get_args(Label)}
    return {"rows": len(given), "high": int(high.sum()), "low": int((~high).sum()), **verdicts}


def worst(evaluation: Evaluation, label: int) -> list[Mistake]:
    """The scored rows with this label that are furthest on the wrong side, each text once."""
    scores = evaluation.scores
    wrong = np.flatnonzero(
        evaluation.scored & (evaluation.labels == label) & ((scores >= CUTOFF) != label)
    )
    found: dict[str, Mistake] = {}
    for index in wrong[np.argsort(-np.abs(scores[wrong] - label), kind="stable")].tolist():
        row = evaluation.rows[index]
        excerpt = _excerpt(row.item.wording)
        found.setdefault(excerpt, Mistake(row, excerpt, scores[index], evaluation.given[index]))
        if len(found) == _SHOWN:
            break
    return list(found.values())


def _excerpt(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _EXCERPT_CHARS else f"{text[:_EXCERPT_CHARS]}…"
