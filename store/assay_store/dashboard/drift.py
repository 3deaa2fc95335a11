"""How a model's scores move over time."""

from collections.abc import Sequence

import numpy as np

from assay_store.dashboard.counts import BUCKETS, Counts, Histogram
from assay_store.dashboard.periods import Period

# On each side. Chance alone gives about 9 / items, for each side, with ten bins.
FEWEST_ITEMS = 500
# The first bucket of each bin. Most scores are near zero, so the bins are narrow there.
_BINS = (0, 1, 2, 5, 10, 20, 35, 50, 70, 90)


def mean_score(scores: Counts) -> float | None:
    """Each counts as the middle of its bucket."""
    middles = (np.arange(BUCKETS) + 0.5) / BUCKETS
    return float(np.average(middles, weights=scores)) if scores.any() else None


def stability_index(before: Counts, after: Counts) -> float | None:
    """The population stability index: 0 where both have the same shares."""
    if min(before.sum(), after.sum()) < FEWEST_ITEMS:
        return None
    # Half an item more keeps an empty bin's logarithm finite.
    old, new = (np.add.reduceat(scores, _BINS) + 0.5 for scores in (before, after))
    old, new = old / old.sum(), new / new.sum()
    return float(((new - old) * np.log(new / old)).sum())


def by_step(period: Period, counted: Sequence[Histogram]) -> list[float | None]:
    """Of one kind: each step's busiest model, against that model's earlier steps of the period.

    Another model's scores are on another scale, so a promotion is no drift.
    """
    steps: list[dict[str, Counts]] = [{} for _ in range(period.steps)]
    for row in counted:
        step = steps[period.step_of(row.start)]
        step[row.model] = step.get(row.model, 0) + row.scores
    earlier: dict[str, Counts] = {}
    found = []
    for step in steps:
        busiest = max(step, key=lambda model: int(step[model].sum()), default="")
        found.append(
            stability_index(earlier[busiest], step[busiest]) if busiest in earlier else None
        )
        earlier |= {model: earlier.get(model, 0) + scores for model, scores in step.items()}
    return found
