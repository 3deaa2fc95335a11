"""The points of the plots. Those of ROC, precision-recall and lift need rows of both labels."""

from typing import NamedTuple

import numpy as np

from assay.arrays import Floats, Indices
from assay.figures import score_bins

# The share of fakes among fewer rows is mostly noise.
FEWEST_IN_BIN = 5


class Curve(NamedTuple):
    x: Floats
    y: Floats


def roc(scores: Floats, labels: Indices) -> Curve:
    taken, caught = _from_the_top(scores, labels)
    alarms = taken - caught
    return Curve(np.append(0, alarms / alarms[-1]), np.append(0, caught / caught[-1]))


def precision_recall(scores: Floats, labels: Indices) -> Curve:
    taken, caught = _from_the_top(scores, labels)
    return Curve(caught / caught[-1], caught / taken)


def average_precision(scores: Floats, labels: Indices) -> float:
    recall, precision = precision_recall(scores, labels)
    return float(np.diff(recall, prepend=0) @ precision)


def lift(scores: Floats, labels: Indices) -> Curve:
    """At each hundredth of the rows. Tied rows are read in no order, and so share their fakes."""
    taken, caught = (np.append(0, c / c[-1]) for c in _from_the_top(scores, labels))
    read = np.arange(1, 101) / 100
    return Curve(read, np.interp(read, taken, caught) / read)


def calibration(scores: Floats, labels: Indices) -> Curve:
    bins = score_bins(scores)
    counts = np.bincount(bins)
    kept = counts >= FEWEST_IN_BIN
    return Curve(*(np.bincount(bins, values)[kept] / counts[kept] for values in (scores, labels)))


def _from_the_top(scores: Floats, labels: Indices) -> tuple[Floats, Floats]:
    """For each distinct score, highest first: the rows that reach it, and the fakes among them."""
    _, level = np.unique(-scores, return_inverse=True)
    return np.bincount(level).cumsum(dtype=np.float64), np.bincount(level, labels).cumsum()
