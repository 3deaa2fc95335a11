"""The experiments that have one split each."""

from assay.figures import classification
from assay_export.card import table
from benchmarks.papers.protocols import constraint, held_out, pooled, scaling
from benchmarks.papers.runs import Outcome, Runner, Section
from benchmarks.papers.tables import accuracy, compared, percent, standings

# The accuracies of the paper's Table 1.
_BERT_MEMBERS = {
    "logistic": 95.41,
    "svm": 94.62,
    "sgd": 93.89,
    "xgboost": 93.15,
    "knn": 89.11,
    "forest": 89.11,
    "adaboost": 84.28,
    "bayes": 67.04,
}
# Rows, with the accuracy and AUC of the paper's Table 2.
_SCALING = {17_551: (96.9, 64.3), 100_577: (96.5, 50.0), 109_710: (96.4, 50.0)}


def bert_ensemble(runner: Runner) -> Section:
    rows = held_out(pooled("articles/kaggle_100_tokens"), 0.2)
    own, gated = (runner.split("kaggle", rows, name) for name in ("bert-ensemble", "gated"))
    members = [
        [name, f"{theirs:.2f}", accuracy(own.experts[name], own.labels)]
        for name, theirs in _BERT_MEMBERS.items()
    ]
    parts = {
        "kaggle": compared(
            {"accuracy": 94.83, "f1": 94.83}, {"`bert-ensemble`": own, "`gated`": gated}
        ),
        "bert_members": table(["Accuracy", "The paper", "Ours"], members),
        "bert_votes": _choices(own, "Votes compared"),
    }
    return Section(parts, {"`bert-ensemble`, Kaggle": (own, gated)})


def soft_three_level(runner: Runner) -> Section:
    rows = constraint(measured_on="val")
    own, gated = (runner.split("constraint-val", rows, n) for n in ("soft-three-level", "gated"))
    outcomes = {"`soft-three-level`": own, "`gated`": gated}
    parts = {
        "constraint_val": compared({"accuracy": 94.43, "auc": 99.0}, outcomes),
        "voters": _choices(own, "Voters"),
    }
    return Section(parts, {"`soft-three-level`, Constraint": (own, gated)})


def legitimacy(runner: Runner) -> Section:
    parts, pairs = {}, {}
    published = {"accuracy": 95.3, "f1": 52.1, "false_negative_rate": 60.3, "auc": 94.9}
    for name, title in (("pheme", "PHEME"), ("monkeypox", "monkeypox")):
        rows = held_out(pooled(f"posts/{name}"), 0.35)
        own, gated = (runner.split(name, rows, recipe) for recipe in ("legitimacy", "gated"))
        alone = {f"Its `{n}` alone": own._replace(scores=s) for n, s in own.experts.items()}
        parts[name] = compared(published, {"`legitimacy`": own, **alone, "`gated`": gated})
        pairs[f"`legitimacy`, {title}"] = own, gated
    scaled = []
    for size, (their_accuracy, their_auc) in _SCALING.items():
        own = runner.split(f"scaling-{size}", scaling(size), "legitimacy")
        found = {k: percent(v) for k, v in classification(own.scores, own.labels).items()}
        figures = (
            f"{found['accuracy']} ({their_accuracy})",
            f"{found['f1']} (0)",
            f"{found['auc']} ({their_auc})",
        )
        scaled.append([size, *figures, percent(1 - own.labels.mean()), round(own.cpu_seconds)])
    header = ["Rows", "Accuracy", "F1", "AUC", 'Always "real"', "CPU seconds to train and export"]
    return Section(parts | {"scaling": table(header, scaled)}, pairs)


def gated_large(runner: Runner) -> Section:
    rows = constraint(measured_on="test")
    large, gated = (runner.split("constraint-test", rows, n) for n in ("gated-large", "gated"))
    parts = {
        "constraint_test": compared({"f1": 98.69}, {"`gated-large`": large, "`gated`": gated}),
        "large_gap": standings({"Constraint": (large, gated)}),
    }
    return Section(parts, {})


def _choices(outcome: Outcome, title: str) -> str:
    """A table of the model card, in percent."""
    [found] = [one for one in outcome.findings if one.title.startswith(title)]
    named = [dict(zip(found.header, row, strict=True)) for row in found.rows]
    shown = {"accuracy": "Accuracy", "recall": "Recall", "auc": "AUC"}
    rows = ([own[""], *(f"{own[name]:.2%}".rstrip("%") for name in shown)] for own in named)
    return table(["", *shown.values()], rows)
