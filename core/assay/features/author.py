"""What the two sets of author features share."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from assay.arrays import Floats
from assay.features.base import Extractor, FeatureSet, Inputs
from assay.item import Author, Item

_SECONDS_PER_DAY = 86_400

type Row = tuple[float | None, ...]


class AuthorFeatures(FeatureSet, frozen=True):
    """Gives `values` [item, feature], with NaN for what is not known."""

    reads = "author"

    def extractor(self, folder: Path) -> Extractor:
        return self.extract

    def extract(self, items: Sequence[Item]) -> Inputs:
        rows = {
            index: row
            for index, item in enumerate(items)
            if item.author is not None and (row := self.row(item, item.author))
        }
        if not rows:
            return Inputs(np.empty(0, np.intp), {})
        values = self.columns(np.array([*rows.values()], np.float64))
        return Inputs(np.array([*rows]), {"values": values.astype(np.float32)})

    def row(self, item: Item, author: Author) -> Row | None:
        """The fields as numbers, or None if the author has none of them."""
        raise NotImplementedError

    def columns(self, rows: Floats) -> Floats:
        """The features, from the `row` of every item at once."""
        raise NotImplementedError


def account_days(item: Item, author: Author) -> float:
    """The account's age when it posted, or NaN. Never its age today: a verdict must not drift."""
    days = (seconds(item.created_at) - seconds(author.created_at)) / _SECONDS_PER_DAY
    return days if days >= 0 else np.nan


def seconds(moment: datetime | None) -> float:
    """Since 1970. A moment with no zone is in UTC."""
    if moment is None:
        return np.nan
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
