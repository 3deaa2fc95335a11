"""How an account behaves: its counts, their rates, and the program that it posts from."""

import re
from functools import lru_cache
from operator import attrgetter

import numpy as np

from assay.arrays import Floats
from assay.features.author import AuthorFeatures, Row, account_days
from assay.item import Author, Item

counts_of = attrgetter("followers", "friends", "statuses", "favourites", "listed")
# Families rather than names: a client's name changes over the years, and would date a post.
_CLIENTS = (
    re.compile(r"iphone|ipad|\bios\b"),
    re.compile(r"android"),
    re.compile(r"\bweb\b"),
    re.compile(r"deck|hootsuite|buffer|social|sprinklr|anthem|echobox"),
    re.compile(r"wordpress|dlvr|ifttt|zapier|feed|\bbots?\b"),
)
_NO_COUNTS, _NO_CLIENT = (None,) * 5, (np.nan,) * len(_CLIENTS)
# The places in a row. Each feature before the client's is the log of a ratio of two of them.
_FOLLOWERS, _FRIENDS, _STATUSES, _FAVOURITES, _LISTED, _DAYS, _NOTHING = range(7)
_OVER, _UNDER = np.transpose(
    [
        *((count, under) for under in (_NOTHING, _DAYS) for count in range(_DAYS)),
        (_FOLLOWERS, _FRIENDS),
        (_FOLLOWERS, _STATUSES),
        (_FAVOURITES, _STATUSES),
        (_LISTED, _FOLLOWERS),
    ]
).copy()
# Trees split between values. On this grid the split is exact in float32, as ONNX stores it.
_STEPS_PER_UNIT = 64


class Social(AuthorFeatures, frozen=True, tag="social"):
    def row(self, item: Item, author: Author) -> Row | None:
        if (counts := counts_of(author)) == _NO_COUNTS:
            return None
        client = _client_family(item.client[:100]) if item.client else _NO_CLIENT
        return (*counts, account_days(item, author), 0, *client)

    def columns(self, rows: Floats) -> Floats:
        rows[(rows < 0) | (rows == np.inf)] = np.nan
        logs = np.log1p(rows[:, : _NOTHING + 1])
        values = np.concatenate(
            [logs.take(_OVER, 1) - logs.take(_UNDER, 1), rows[:, _NOTHING + 1 :]], 1
        )
        return np.asarray(np.rint(values * _STEPS_PER_UNIT) / _STEPS_PER_UNIT)


@lru_cache(maxsize=1024)
def _client_family(name: str) -> tuple[float, ...]:
    return tuple(float(family.search(name.lower()) is not None) for family in _CLIENTS)
