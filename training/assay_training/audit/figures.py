"""Measurements with their 95% intervals, and the tables that hold them."""

import math
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
from msgspec import Struct

from assay.arrays import Floats, Indices, Mask

_Z = 1.96
_RESAMPLES = 400


class Figure(Struct, frozen=True):
    value: float
    low: float
    high: float
    unit: Literal["share", "number"]


# None where the rows cannot give the figure.
Cell: TypeAlias = Figure | int | None


class Table(Struct, frozen=True):
    title: str
    method: str
    rows: dict[str, dict[str, Cell]]


def rate(hits: Mask) -> Figure | None:
    """With Wilson's interval, which holds near zero too."""
    if not (count := len(hits)):
        return None
    share, pull = float(hits.mean()), _Z**2 / count
    centre = (share + pull / 2) / (1 + pull)
    half = _Z * math.sqrt((share * (1 - share) + pull / 4) / count) / (1 + pull)
    return Figure(share, max(0.0, centre - half), min(1.0, centre + half), "share")


def resampled(
    measure: Callable[[Floats, Indices], float | None], scores: Floats, labels: Indices
) -> Figure | None:
    """With a bootstrap interval over rows."""
    if (value := measure(scores, labels)) is None:
        return None
    random = np.random.default_rng(0)
    draws = (random.integers(len(labels), size=len(labels)) for _ in range(_RESAMPLES))
    again = np.array([measure(scores[rows], labels[rows]) for rows in draws], np.float64)
    low, high = np.nanquantile(again, [0.025, 0.975]).tolist()
    return Figure(value, low, high, "number")
