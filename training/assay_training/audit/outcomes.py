"""Rows of the research data, with what a model said of each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from assay import Item, Scorer
from assay.arrays import Floats, Indices, Mask
from assay.figures import auc
from assay.intervals import Figure, rate, resampled
from assay_training.data import Example, Split, in_sets, labels_of, read_labelled, set_names
from assay_training.sources import find_files

_FILES = ("posts/*.jsonl.gz", "articles/*.jsonl.gz", "ordinary/*.jsonl.gz", "assay:*.jsonl")


def read_split(split: Split) -> list[Example]:
    files = read_labelled(find_files(_FILES))
    return [row for rows in files.values() for row in rows if row.split == split]


@dataclass(frozen=True)
class Outcomes:
    """An unscored row has the score NaN."""

    rows: Sequence[Example]
    scores: Floats
    given: NDArray[np.str_]

    @classmethod
    def of(cls, scorer: Scorer, rows: Sequence[Example], items: Iterable[Item] = ()) -> Self:
        """`items`, if given, are scored in the place of the rows' own."""
        verdicts = scorer.score(list(items) or [row.item for row in rows])
        scores = np.array([verdict.score for verdict in verdicts], np.float64)
        return cls(rows, scores, np.array([verdict.label for verdict in verdicts], np.str_))

    def where(self, kept: Mask | Sequence[bool]) -> Self:
        indices = np.flatnonzero(kept).tolist()
        return type(self)(
            [self.rows[i] for i in indices], self.scores[indices], self.given[indices]
        )

    def within(self, *sets: str) -> Self:
        return self.where(in_sets(set_names(self.rows), sets))

    def labelled(self, *as_fake: bool) -> Self:
        return self.where([row.fake in as_fake for row in self.rows])

    def of_kind(self, kind: str) -> Self:
        return self.where([row.item.inferred_kind == kind for row in self.rows])

    @property
    def labels(self) -> Indices:
        return labels_of(self.rows)

    def share(self, label: str = "flagged") -> Figure | None:
        return rate(self.given == label)

    def auc(self) -> Figure | None:
        """An unscored row ranks lowest, so that refusing gains nothing."""
        return resampled(auc, np.nan_to_num(self.scores), self.labels)
