"""The experiments of the weighted-voting paper. The published figures are its Tables 2 to 8."""

from collections.abc import Mapping, Sequence

import numpy as np

from assay.figures import CUTOFF
from assay_export.card import table
from benchmarks.papers.protocols import held_out, pooled
from benchmarks.papers.runs import Outcome, Runner, Section
from benchmarks.papers.tables import accuracy, compared, percent

_SETS = {"politifact": "PolitiFact", "buzzfeed": "BuzzFeed"}
_WEIGHTINGS = {"counts": "Bag of words", "tfidf": "TF-IDF", "glove": "GloVe"}
_HEADLINES = {
    "politifact": {"accuracy": 98.76, "f1": 97.98},
    "buzzfeed": {"accuracy": 97.67, "f1": 97.14},
}
# Accuracy on each set in turn, with each weighting in turn.
_MODELS = {
    "svm": (81.62, 86.45, 82.31, 82.54, 91.85, 83.45),
    "logistic": (76.78, 78.93, 74.65, 75.95, 76.96, 78.58),
    "lstm": (77.42, 82.54, 76.23, 79.32, 82.41, 77.36),
    "gru": (80.83, 80.45, 88.39, 84.45, 83.23, 87.21),
    "knn": (64.58, 66.67, 62.87, 60.12, 62.35, 62.45),
    "forest": (67.34, 70.43, 71.32, 64.09, 74.68, 66.23),
    "xgboost": (72.75, 73.98, 69.45, 73.67, 76.43, 61.81),
    "lightgbm": (71.47, 77.43, 71.56, 75.48, 77.64, 63.94),
    "weighted vote": (94.57, 98.76, 96.68, 93.29, 97.67, 95.58),
}
# With TF-IDF, on each set in turn.
_ENSEMBLES = {
    "Bagging": (89.46, 91.54),
    "Boosting": (94.34, 89.67),
    "Soft vote": (91.29, 92.45),
    "Stacking": (95.40, 92.78),
    "Weighted vote, 5 folds": (98.76, 97.67),
    "Weighted vote, 10 folds": (98.34, 97.45),
    "Weighted vote, 15 folds": (98.12, 97.32),
}
_SMALL_TRANSFORMER = (
    "members.encoder.model.pretrained=sentence-transformers/all-MiniLM-L6-v2",
    "members.encoder.model.learning_rate=1e-4",
)


def section(runner: Runner) -> Section:
    parts, pairs = {}, {}
    models, ensembles, transformers = [], [], []
    for name, title in _SETS.items():
        rows = pooled(f"articles/{name}")
        voted, gated = (runner.folds(name, rows, 5, own) for own in ("weighted-voting", "gated"))
        pairs[f"`weighted-voting`, {title}"] = voted, gated
        parts[name] = compared(_HEADLINES[name], {"`weighted-voting`": voted, "`gated`": gated})
        parts[f"{name}_ceiling"] = percent(_ceiling(voted))
        models += [_models(runner, name, weighting) for weighting in _WEIGHTINGS]
        ensembles.append(_ensembles(runner, name))
        split = held_out(rows, 0.2)
        tuned = runner.split(name, split, "transformer", *_SMALL_TRANSFORMER)
        both = tuned, runner.split(name, split, "weighted-voting")
        transformers.append([title, len(split.test), *(accuracy(o.scores, o.labels) for o in both)])
    columns = [f"{title}, {kind}" for title in _SETS.values() for kind in _WEIGHTINGS.values()]
    parts["models"] = _beside(columns, _MODELS, models)
    parts["ensembles"] = _beside(list(_SETS.values()), _ENSEMBLES, ensembles)
    parts["transformer"] = table(["", "Rows", "Transformer", "Weighted vote"], transformers)
    return Section(parts, pairs)


def _models(runner: Runner, name: str, weighting: str) -> dict[str, str]:
    rows = pooled(f"articles/{name}")
    bag, sequence = (f"features.{kind}.weighting={weighting}" for kind in ("bag", "sequence"))
    voted = runner.folds(name, rows, 5, "weighted-voting", bag, sequence)
    rivals = runner.folds(name, rows, 5, "weighted-voting-rivals", bag)
    scores = voted.experts | rivals.experts | {"weighted vote": voted.scores}
    return {model: accuracy(own, voted.labels) for model, own in scores.items()}


def _ensembles(runner: Runner, name: str) -> dict[str, str]:
    rows = pooled(f"articles/{name}")
    rivals = runner.folds(name, rows, 5, "weighted-voting-rivals")
    scores = {"Bagging": rivals.experts["bagging"], "Boosting": rivals.experts["boosting"]}
    for title, combiner in (("Soft vote", "vote"), ("Stacking", "gate")):
        change = f'combiner={{type="{combiner}"}}'
        scores[title] = runner.folds(name, rows, 5, "weighted-voting", change).scores
    for count in (5, 10, 15):
        voted = runner.folds(name, rows, count, "weighted-voting")
        scores[f"Weighted vote, {count} folds"] = voted.scores
    return {title: accuracy(own, rivals.labels) for title, own in scores.items()}


def _ceiling(voted: Outcome) -> float:
    """The share of rows that some member gets right. No weights can get the others right."""
    called = np.array(list(voted.experts.values())) >= CUTOFF
    return float((called == voted.labels).any(axis=0).mean())


def _beside(
    columns: Sequence[str],
    published: Mapping[str, Sequence[float]],
    ours: Sequence[dict[str, str]],
) -> str:
    rows = (
        [name, *(f"{own[name]} ({one:.2f})" for own, one in zip(ours, theirs, strict=True))]
        for name, theirs in published.items()
    )
    return table(["Accuracy: ours (the paper's)", *columns], rows)
