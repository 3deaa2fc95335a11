"""Each expert's figures, beside those of the ensemble and the baseline on the same rows."""

from typing import NamedTuple

import numpy as np

from assay.arrays import Floats, Indices, Mask
from assay.bundle import ExpertSpec
from assay.figures import Figures, classification
from assay.intervals import Estimates, estimates
from assay.item import KINDS
from assay_training.evaluation import Evaluation


class Baseline(NamedTuple):
    """Gives every row the commoner label."""

    label: str
    figures: Figures


class Panel(NamedTuple):
    """Experts that ran on just the same rows. Only within a panel can figures be compared."""

    rows: int
    fake_rows: int
    limits: list[str]
    ensemble: Estimates
    experts: dict[str, Estimates]
    baseline: Baseline


def panels(evaluation: Evaluation) -> list[Panel]:
    """Largest first. The first is of all rows, even if no expert ran on them all."""
    everything = np.ones(len(evaluation.labels), np.bool_)
    alike: dict[bytes, list[str]] = {everything.tobytes(): []}
    for name, scores in evaluation.experts.items():
        if (ran := ~np.isnan(scores)).any():
            alike.setdefault(ran.tobytes(), []).append(name)
    found = [_panel(evaluation, np.frombuffer(ran, np.bool_), own) for ran, own in alike.items()]
    return sorted(found, key=lambda panel: -panel.rows)


def idle_experts(evaluation: Evaluation) -> dict[str, list[str]]:
    """Those that ran on no row, each with the limits on where it runs."""
    specs = evaluation.manifest.experts
    return {n: _limits(specs[n]) for n, own in evaluation.experts.items() if np.isnan(own).all()}


def thorough_experts(evaluation: Evaluation) -> dict[str, Floats]:
    """Those that ran on every scored row. As for the ensemble, an unscored row has 0."""
    scored = evaluation.scored
    return {
        name: np.where(scored, own, 0.0)
        for name, own in evaluation.experts.items()
        if scored.any() and not np.isnan(own[scored]).any()
    }


def baseline(labels: Indices) -> Baseline:
    is_fake = labels.mean() > 0.5
    scores = np.full(len(labels), float(is_fake))
    return Baseline("fake" if is_fake else "real", classification(scores, labels))


def _panel(evaluation: Evaluation, ran: Mask, names: list[str]) -> Panel:
    labels = evaluation.labels[ran]
    if ran.all():
        limits = []
    elif np.array_equal(ran, evaluation.scored):
        limits = ["the rows that were scored"]
    else:
        specs = evaluation.manifest.experts
        limits = list(dict.fromkeys(limit for name in names for limit in _limits(specs[name])))
    return Panel(
        len(labels),
        int(labels.sum()),
        limits,
        estimates(evaluation.scores[ran], labels),
        {name: estimates(evaluation.experts[name][ran], labels) for name in names},
        baseline(labels),
    )


def _limits(spec: ExpertSpec) -> list[str]:
    limits = [] if set(spec.kinds) == set(KINDS) else [f"{kind}s" for kind in spec.kinds]
    if spec.features.reads == "author":
        limits.append("rows with the author fields needed")
    if spec.deferred:
        limits.append("the hardest rows, where the other experts left the label in doubt")
    return limits
