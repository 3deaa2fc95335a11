"""The tables that every paper's section has."""

from collections.abc import Mapping

import numpy as np

from assay.arrays import Floats, Indices
from assay.figures import CUTOFF, classification, macro_f1
from assay.intervals import paired_difference, rate
from assay_export.card import table
from benchmarks.papers.runs import Outcome

_FIGURES = {"f1": "F1", "macro_f1": "Macro-F1", "false_negative_rate": "Missed", "auc": "AUC"}


def percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.2f}"


def accuracy(scores: Floats, labels: Indices) -> str:
    """An expert that did not run counts as calling the row real."""
    return percent(classification(np.nan_to_num(scores), labels)["accuracy"])


def compared(published: Mapping[str, float], outcomes: Mapping[str, Outcome]) -> str:
    """The paper's figures, ours on one set of rows, and always giving the commoner label."""
    first = next(iter(outcomes.values()))
    labels = first.labels
    scores = {name: outcome.scores for name, outcome in outcomes.items()}
    scores["Always the commoner label"] = np.full(len(labels), float(labels.mean() > 0.5))
    rows = [["The paper", *(published.get(name, "") for name in ("accuracy", *_FIGURES))]]
    for name, own in scores.items():
        found, right = classification(own, labels), rate((own >= CUTOFF) == labels)
        assert right is not None
        interval = f"{percent(right.value)} ({100 * right.low:.1f} to {100 * right.high:.1f})"
        rows.append([name, interval, *(percent(found[figure]) for figure in _FIGURES)])
    title = f"{len(labels):,} rows, {labels.sum():,} fake, {np.sum(first.scores == 0)} unscored"
    return table([title, "Accuracy", *_FIGURES.values()], rows)


def standings(pairs: Mapping[str, tuple[Outcome, Outcome]]) -> str:
    """Each pair is a paper's method and `gated`."""
    rows = []
    for name, (theirs, ours) in pairs.items():
        gap = paired_difference(macro_f1, ours.scores, theirs.scores, ours.labels)
        assert gap is not None
        side = "ahead" if gap.value > 0 else "behind" if gap.value < 0 else "level"
        rows.append(
            [
                name,
                *(percent(macro_f1(own.scores, own.labels)) for own in (theirs, ours)),
                f"{100 * gap.value:+.2f} ({100 * gap.low:+.1f} to {100 * gap.high:+.1f})",
                side + ", within noise" * gap.within_noise,
            ]
        )
    return table(["Macro-F1", "The method", "`gated`", "Difference", "`gated` is"], rows)
