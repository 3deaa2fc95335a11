"""Whether the passages that an explanation marks are the ones that the score rests on."""

import random

import numpy as np

from assay import Scorer
from assay.arrays import Floats
from assay.explanation.pieces import pieces_of, without
from assay.intervals import rate, resampled
from assay.item import KINDS
from assay_training.audit.figures import Cell, Table
from assay_training.audit.outcomes import Outcomes

_MOST_ITEMS = 150


def faithfulness(scorer: Scorer, found: Outcomes) -> Table:
    rng = random.Random(0)
    rows: dict[str, dict[str, Cell]] = {}
    for kind in KINDS:
        flagged = found.where(found.given == "flagged").of_kind(kind).rows
        items = [row.item for row in rng.sample(flagged, min(len(flagged), _MOST_ITEMS))]
        falls = []
        for item, verdict in zip(items, scorer.score(items, explain=True), strict=True):
            marked = [span for reason in verdict.reasons for span in reason.spans]
            others = [span for span in pieces_of(item).spans if span not in marked]
            if 0 < len(marked) <= len(others):
                cut = [without(item, spans) for spans in (marked, rng.sample(others, len(marked)))]
                after = np.array([each.score for each in scorer.score(cut)], np.float64)
                falls.append((verdict.score or 0) - after)
        table = np.reshape(falls, (-1, 2))
        by_marked, by_others = table[~np.isnan(table).any(axis=1)].T
        rows[f"{kind}s"] = {
            "rows": len(by_marked),
            "marked lower it more": rate(by_marked > by_others),
            "fall without the marked": _mean(by_marked),
            "fall without others": _mean(by_others),
        }
    method = (
        "A sample of flagged items, scored without all their marked words or paragraphs, and "
        "without as many others, chosen at random."
    )
    return Table("Explanations", method, rows)


def _mean(values: Floats) -> Cell:
    if not len(values):
        return None
    return resampled(lambda some, _: float(some.mean()), values, np.zeros(len(values), np.intp))
