"""What the two sets of author features share."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from assay.arrays import Floats
from assay.features.base import Extractor, FeatureSet, Inputs
from assay.item import Author, Item

_SECONDS_PER_DAY = 86_400


class AuthorFeatures(FeatureSet, frozen=True):
    """Gives `values` [item, feature], with NaN for what is not known."""

    reads = "author"

    def extractor(self, folder: Path) -> Extractor:
        return self.extract

    def extract(self, items: Sequence[Item]) -> Inputs:
        known = [
            (index, item, item.author)
            for index, item in enumerate(items)
            if item.author is not None and self.applies(item.author)
        ]
        if not known:
            return Inputs(np.empty(0, np.intp), {})
        owners, posts, authors = zip(*known, strict=True)
        return Inputs(np.array(owners), {"values": self.columns(posts, authors).astype(np.float32)})

    def applies(self, author: Author) -> bool:
        raise NotImplementedError

    def columns(self, items: Sequence[Item], authors: Sequence[Author]) -> Floats:
        raise NotImplementedError


def account_days(items: Sequence[Item], authors: Sequence[Author]) -> Floats:
    """Each account's age when it posted. Never its age today: a verdict must not drift."""
    posted = np.array([seconds(item.created_at) for item in items])
    opened = np.array([seconds(author.created_at) for author in authors])
    days = (posted - opened) / _SECONDS_PER_DAY
    return np.where(days >= 0, days, np.nan)


def seconds(moment: datetime | None) -> float:
    """Since 1970. A moment with no zone is in UTC."""
    if moment is None:
        return np.nan
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
