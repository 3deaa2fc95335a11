"""Checks that a bundle says what the fitted models say, on real rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from assay import AssayError, Item, Scorer
from assay.arrays import Floats, sigmoid
from assay.batches import batches
from assay.expert import Expert, logits_of
from assay.graphs import INT8_GRAPH
from assay.runtime import load_graph

FLOAT_TOLERANCE = 1e-4
LABEL_AGREEMENT = 0.995


class ParityError(AssayError):
    """A graph that disagrees with the model that it was made from."""


def check_parity(folder: Path, fitted: Scorer, items: Sequence[Item]) -> dict[str, float]:
    """Give each measurement by name, or raise `ParityError`."""
    forms = {}
    for name, expert in fitted.ensemble.experts.items():
        forms[name] = expert
        for form in ("float", "int8") if (folder / name / INT8_GRAPH).exists() else ("float",):
            graph = load_graph(folder / name, expert.spec, int8=form == "int8")
            forms[f"{name} {form}"] = replace(expert, predict=graph)
    given = _probabilities(forms, items)
    found = {}
    for name in fitted.ensemble.experts:
        ran = ~np.isnan(expected := given[name])
        if not ran.any():
            raise ParityError(f"cannot check `{name}`: none of the rows has the fields it reads")
        differences = np.abs(given[f"{name} float"] - expected)
        found[f"{name} float: largest difference"] = float(differences[ran].max())
        if f"{name} int8" in given:
            agreeing = (given[f"{name} int8"] >= 0.5) == (expected >= 0.5)
            found[f"{name} int8: labels agreeing"] = float(agreeing[ran].mean())
    pairs = zip(fitted.score(items), Scorer.load(folder, "cpu").score(items), strict=True)
    found["verdicts: labels agreeing"] = float(np.mean([a.label == b.label for a, b in pairs]))
    _require_agreement(found, len(items))
    return found


def _probabilities(experts: Mapping[str, Expert], items: Sequence[Item]) -> dict[str, Floats]:
    parts = [logits_of(experts, batch) for batch in batches(items)]
    return {name: sigmoid(np.concatenate([part[name] for part in parts])) for name in experts}


def _require_agreement(found: Mapping[str, float], rows: int) -> None:
    failures = [
        f"{name} {value:.4g}"
        for name, value in found.items()
        # Written so that NaN fails.
        if not (value >= LABEL_AGREEMENT if "agreeing" in name else value <= FLOAT_TOLERANCE)
    ]
    if failures:
        raise ParityError(
            f"no bundle was written: on {rows:,} rows it disagrees with the fitted models "
            f"({'; '.join(failures)}). The limits are {FLOAT_TOLERANCE} and {LABEL_AGREEMENT:.1%}. "
            "If it is an int8 encoder, train that for longer, or on more rows"
        )
