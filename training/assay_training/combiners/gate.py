"""Fits the gate on out-of-fold logits. Validation rows calibrate it and set the band of doubt."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from assay.arrays import Floats, Indices, logit, sigmoid
from assay.bundle import ExpertSpec
from assay.combiners.gate import Gate, Stage, Term
from assay_training.combiners.base import BaseMethod, Scored
from assay_training.logistic import calibration, fit_logistic
from assay_training.splits import rarer_count
from assay_training.thresholds import FalseAlarms

# The band stops growing once it holds this much of what the deferred experts can gain.
_ENOUGH_GAIN = 0.95
# In logits.
_RISES = (0, 0.25, 0.5, 0.75, 1)


class GateMethod(BaseMethod, frozen=True, tag="gate"):
    # The most of the validation rows that the deferred experts may run on.
    max_deferred_share: Annotated[float, Meta(ge=0, le=1)] = 0.05

    def fit(
        self,
        experts: Mapping[str, ExpertSpec],
        out_of_fold: Scored,
        validation: Scored,
        false_alarms: FalseAlarms,
    ) -> Gate:
        deferred = [name for name, spec in experts.items() if spec.deferred]
        of_author = [name for name, spec in experts.items() if spec.features.reads == "author"]
        optional = of_author if len(of_author) < len(experts) else []
        # An expert that was fitted for no fold can only be weighed on the validation rows.
        lacks_folds = any(
            np.isnan(out_of_fold.opinions[name]).all()
            and np.isfinite(validation.opinions[name]).any()
            for name in experts.keys() - {*deferred, *optional}
        )
        learned_from = validation if lacks_folds else out_of_fold
        cheap = _fit_stage(learned_from.without(deferred), validation, optional)
        if not deferred:
            return Gate(cheap)
        for rows in (out_of_fold, validation):
            asked = np.stack([rows.opinions[name] for name in deferred])
            seen = rows.where(np.isfinite(asked.sum(axis=0)))
            if rarer_count(seen.labels):
                break
        else:
            return Gate(cheap)
        full = _fit_stage(seen, validation, optional)
        counted = out_of_fold.where(false_alarms.counted_out_of_fold(out_of_fold.sets))
        return self._with_band(Gate(cheap, full), deferred, validation, counted, false_alarms)

    def _with_band(
        self,
        gate: Gate,
        deferred: Sequence[str],
        validation: Scored,
        counted: Scored,
        false_alarms: FalseAlarms,
    ) -> Gate:
        """Around the threshold that flags, which the `counted` rows help to set.

        False alarms just above a band get no second opinion, and can push the threshold out of it.
        Such a band is raised.
        """
        rows, count = validation.joined(counted), len(validation.labels)
        before, after = (gate.combine(some.opinions) for some in (rows.without(deferred), rows))

        def threshold(logits: Floats) -> float:
            found = false_alarms.thresholds(sigmoid(logits), rows.labels, rows.sets)
            return float(logit(found.flagged))

        def around(centre: float) -> Gate:
            share = self.max_deferred_share
            radius = doubt_radius(before[:count], after[:count], validation.labels, centre, share)
            return replace(gate, doubt=(centre - radius, centre + radius))

        first = threshold(after)
        for raised in (around(first + rise) for rise in _RISES):
            if threshold(np.where(raised.doubts(before), after, before)) < raised.doubt[1]:
                return raised
        return around(first)


def doubt_radius(
    before: Floats, after: Floats, labels: Indices, centre: float, max_share: float
) -> float:
    """How far from `centre` a second opinion pays, measured by the fall in the Brier score."""
    distances = np.abs(before - centre)
    gains = (sigmoid(before) - labels) ** 2 - (sigmoid(after) - labels) ** 2
    # Rows at one distance are in the band together or not at all.
    edges, edge_of, counts = np.unique(distances, return_inverse=True, return_counts=True)
    affordable = np.cumsum(counts) <= max_share * len(labels)
    gained = np.cumsum(np.bincount(edge_of, gains))[affordable]
    if gained.max(initial=0) <= 0:
        return 0.0
    last = int(np.argmax(gained >= _ENOUGH_GAIN * gained.max()))
    # Halfway to the next row, so that no text seen so far sits on the edge.
    return float(np.append(edges, edges[-1] + 1)[last : last + 2].mean())


def _fit_stage(rows: Scored, validation: Scored, optional: Sequence[str]) -> Stage:
    names = list(rows.opinions)
    logits = np.column_stack(list(rows.opinions.values()))
    # Each row counts again with its author experts hidden, one by one and all together. The gate
    # then knows what to do without them, even if every training row had an author.
    hidings = dict.fromkeys([(), tuple(optional), *((name,) for name in optional)])
    stacked = np.vstack([np.where(np.isin(names, hidden), np.nan, logits) for hidden in hidings])
    ran = ~np.isnan(stacked)
    # In pooled data, having an author marks the data set, and with it the share of fakes. This
    # column takes that up and is then dropped, so that an ordinary author adds nothing.
    had_author = np.isfinite(logits[:, np.isin(names, optional)]).any(axis=1)
    indicators = np.column_stack([ran, np.tile(had_author, len(hidings))])
    varies = ~indicators.all(axis=0)
    weights, fitted_presences, bias = fit_logistic(
        np.nan_to_num(stacked),
        indicators[:, varies].astype(np.float64),
        np.tile(rows.labels, len(hidings)),
        np.full(len(stacked), 1 / len(hidings)),
    )
    presences = np.zeros(indicators.shape[1])
    presences[varies] = fitted_presences

    def stage(scale: float, offset: float) -> Stage:
        terms = map(
            Term, (scale * weights).tolist(), (scale * presences[:-1]).tolist(), strict=True
        )
        return Stage(scale * bias + offset, dict(zip(names, terms, strict=True)))

    return stage(*calibration(stage(1, 0).combine(validation.opinions), validation.labels))
