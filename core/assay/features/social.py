"""How an account behaves: its counts, their rates, and the program that it posts from."""

import re
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter

import numpy as np

from assay.arrays import Floats
from assay.features.author import AuthorFeatures, account_days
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
# Trees split between values. On this grid the split is exact in float32, as ONNX stores it.
_STEPS_PER_UNIT = 64


class Social(AuthorFeatures, frozen=True, tag="social"):
    def applies(self, author: Author) -> bool:
        return counts_of(author).count(None) < 5

    def columns(self, items: Sequence[Item], authors: Sequence[Author]) -> Floats:
        counts = np.array([counts_of(author) for author in authors], np.float64)
        logs = np.log1p(np.where(np.isfinite(counts) & (counts >= 0), counts, np.nan))
        followers, friends, statuses, favourites, listed = logs.T
        per_day = logs - np.log1p(account_days(items, authors))[:, None]
        ratios = (
            followers - friends,
            followers - statuses,
            favourites - statuses,
            listed - followers,
        )
        clients = np.array([_client_family(item.client) for item in items])
        values = np.column_stack([logs, per_day, *ratios, clients])
        return np.asarray(np.round(values * _STEPS_PER_UNIT) / _STEPS_PER_UNIT)


def _client_family(client: str | None) -> tuple[float, ...]:
    return _match_client(client[:100].lower()) if client else (np.nan,) * len(_CLIENTS)


@lru_cache(maxsize=1024)
def _match_client(name: str) -> tuple[float, ...]:
    return tuple(float(family.search(name) is not None) for family in _CLIENTS)
