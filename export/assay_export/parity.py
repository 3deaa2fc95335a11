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


class RoundingError(ParityError):
    """The float graphs agree, but the int8 graphs of `experts` change too many labels."""

    def __init__(self, message: str, experts: Sequence[str]) -> None:
        super().__init__(message)
        self.experts = experts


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
    failed = [
        name
        for name, value in found.items()
        # Written so that NaN fails.
        if not (value >= LABEL_AGREEMENT if "agreeing" in name else value <= FLOAT_TOLERANCE)
    ]
    if not failed:
        return
    message = (
        f"no bundle was written: on {rows:,} rows it disagrees with the fitted models "
        f"({'; '.join(f'{name} {found[name]:.4g}' for name in failed)}). "
        f"The limits are {FLOAT_TOLERANCE} and {LABEL_AGREEMENT:.1%}"
    )
    rounded = [name for name in found if " int8: " in name]
    if rounded and all("agreeing" in name for name in failed):
        blamed = [name for name in rounded if name in failed] or rounded
        raise RoundingError(message, [name.split()[0] for name in blamed])
    raise ParityError(f"{message}. Try another model or other settings for that member")
