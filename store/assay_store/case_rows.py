"""A case's row, while a transaction changes it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from operator import attrgetter

import sqlalchemy as sql

from assay.evidence import Ruling
from assay.item import MAX_COUNT, Kind
from assay_store.lookups import put, rows_with
from assay_store.records import Lane, Source, State
from assay_store.tables import cases

_GRADES = 20
# A case that a fact-check flagged ranks as if it had this score: about how often a match is right.
_REFUTED = 0.95


@dataclass(slots=True)
class CaseRow:
    id: int
    kind: Kind
    opened_at: float
    lead_id: int | None
    is_example: bool = False
    state: State = "open"
    lane: Lane = "flags"
    priority: float = 0
    score: float | None = None
    copies: int = 0
    reports: int = 0
    followers: int = 0
    holder: str | None = None
    held_until: float | None = None
    decision_id: int | None = None
    outcome: Ruling | None = None
    refuted_id: int | None = None

    def count(self, source: Source, followers: int, change: int) -> None:
        """Add one item to it, or with a `change` of -1, take one away."""
        if source == "report":
            self.reports += change
        else:
            self.copies += change
        self.followers = max(0, min(self.followers + change * followers, MAX_COUNT))
        self.lane = "reports" if self.reports else "flags"
        # A score of 0.1 more is worth 100 times the followers, twice the copies or 1.4 times the
        # reports.
        self.priority = (
            max(self.score or 0, _REFUTED if self.refuted_id else 0)
            + 0.05 * math.log10(1 + self.followers)
            + 0.1 * math.log2(max(1, self.copies))
            + 0.2 * math.log2(1 + self.reports)
        )

    @property
    def grade(self) -> int | None:
        return None if self.score is None else grade_of(self.score)

    @property
    def is_cleared(self) -> bool:
        """Its decision is that the flag was wrong."""
        return self.outcome in ("not_misinformation", "satire")

    def holder_at(self, now: float) -> str | None:
        return self.holder if (self.held_until or 0) > now else None

    def release(self) -> None:
        self.holder = self.held_until = None


COLUMNS = [cases.c[field.name] for field in fields(CaseRow)]
_as_stored = attrgetter(*cases.c.keys())


def grade_of(score: float) -> int:
    return int(score * _GRADES)


def load(connection: sql.Connection, ids: Iterable[int]) -> dict[int, CaseRow]:
    rows = rows_with(connection, sql.select(*COLUMNS), cases.c.id, ids)
    return {row[0]: CaseRow(*row) for row in rows}


def save(connection: sql.Connection, rows: Iterable[CaseRow]) -> None:
    put(connection, cases, list(map(_as_stored, rows)))
