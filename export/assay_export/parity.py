"""Checks that a bundle says what the fitted models say, on real rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from assay import AssayError, Item, Scorer
from assay.arrays import Floats, sigmoid
from assay.batches import batches
from assay.expert import Expert, logits_of
from assay.graphs import Form, graph_file
from assay.runtime import load_graph

FLOAT_TOLERANCE = 1e-4
LABEL_AGREEMENT = 0.995
_ROUNDED: tuple[Form, ...] = ("int8", "half")


class ParityError(AssayError):
    """A graph that disagrees with the model that it was made from."""


class RoundingError(ParityError):
    """The float graphs agree, but `graphs`, each an expert and a form, change too many labels."""

    def __init__(self, message: str, graphs: Sequence[tuple[str, Form]]) -> None:
        super().__init__(message)
        self.graphs = graphs


def check_parity(folder: Path, fitted: Scorer, items: Sequence[Item]) -> dict[str, float]:
    """Give each measurement by name, or raise `ParityError`."""
    forms = {}
    for name, expert in fitted.ensemble.experts.items():
        forms[name] = expert
        for form in ("float", *_ROUNDED):
            if graph_file(folder / name, form).stem != form:
                continue
            graph = load_graph(folder / name, expert.spec, form)
            forms[f"{name} {form}"] = replace(expert, predict=graph)
    given = _probabilities(forms, items)
    found = {}
    for name in fitted.ensemble.experts:
        ran = ~np.isnan(expected := given[name])
        if not ran.any():
            raise ParityError(f"cannot check `{name}`: none of the rows has the fields it reads")
        differences = np.abs(given[f"{name} float"] - expected)
        found[f"{name} float: largest difference"] = float(differences[ran].max())
        for form in _ROUNDED:
            if (rounded := given.get(f"{name} {form}")) is not None:
                agreeing = ((rounded >= 0.5) == (expected >= 0.5)) & ~np.isnan(rounded)
                found[f"{name} {form}: labels agreeing"] = float(agreeing[ran].mean())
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
    # Verdicts are scored on the CPU, so where only they differ, int8 is the cause.
    blamed = _rounded_graphs(failed, _ROUNDED) or _rounded_graphs(found, ["int8"])
    if blamed and all("agreeing" in name for name in failed):
        raise RoundingError(message, blamed)
    raise ParityError(f"{message}. Try another model or other settings for that member")


def _rounded_graphs(measurements: Iterable[str], forms: Sequence[Form]) -> list[tuple[str, Form]]:
    return [
        (name.split()[0], form) for name in measurements for form in forms if f" {form}: " in name
    ]
