"""Puts flagged items and readers' reports into cases."""

import time
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import msgspec
import sqlalchemy as sql

from assay import Item
from assay.copies import copy_key, copy_words, digest
from assay.evidence import author_key
from assay.formats.decoding import encode
from assay_store import case_rows, search, settings, similarity
from assay_store.case_rows import CaseRow
from assay_store.database import Database, upsert
from assay_store.erasure import keep_deletions
from assay_store.lookups import in_parts, insert, rows_with
from assay_store.records import Sighting
from assay_store.tables import bands, cases, deletions, items, wordings

# Moderators wait while a transaction writes, so each is short.
_AT_ONCE = 100


class _Prepared(NamedTuple):
    """All that can be worked out before it is this writer's turn."""

    sighting: Sighting
    words: list[str]
    row: dict[str, Any]

    @classmethod
    def of(cls, sighting: Sighting) -> Self:
        source, key, item, verdict, repeats, comment = sighting
        words = copy_words(item.wording)
        wording = copy_key(item, words)
        # What a reader says of an author is unverified, and a retweet names the original's author.
        author = item.author if source != "report" else None
        row = {
            "key": digest(key),
            "repeats": digest(repeats) if repeats else None,
            # A decision on an example must reach no real post.
            "copy_key": digest(f"example {wording.hex()}") if source == "example" else wording,
            "source": source,
            "followers": (author.followers or 0) if author and not repeats else 0,
            "author_key": author_key(item) if source == "stream" else None,
            "handle": search.handle_of(author.screen_name) if author else None,
            "item": encode(item),
            "verdict": encode(verdict),
            "comment": comment.encode(errors="replace") if comment else None,
        }
        return cls(sighting, words, row)


class _Text(NamedTuple):
    terms: list[int]
    bands: list[int]


def store(database: Database, sightings: Iterable[Sighting]) -> list[int | None]:
    """The case of each, on disk. None for a post that its platform has deleted.

    It can be called again with the same sightings, after a failure or not.
    """
    found: list[int | None] = []
    for part in in_parts(sightings, _AT_ONCE):
        prepared = [_Prepared.of(sighting) for sighting in part]
        # Any of them may turn out to be the first of its wording.
        every_bands = similarity.bands_of([one.words for one in prepared])
        texts = [
            _Text(search.item_terms(one.sighting.item), own_bands)
            for one, own_bands in zip(prepared, every_bands, strict=True)
        ]
        with database.writing() as connection:
            found += _Intake(connection, prepared, texts).run()
    return found


class _Intake:
    """One transaction. It reads what its items may touch, works in memory, and writes once."""

    def __init__(
        self, connection: sql.Connection, prepared: Sequence[_Prepared], texts: Sequence[_Text]
    ) -> None:
        self._connection, self._now = connection, time.time()
        self._work = list(zip(prepared, texts, strict=True))
        rows = [one.row for one in prepared]

        def having(
            column: sql.Column[Any], values: Iterable[Any], *more: Any
        ) -> list[sql.Row[Any]]:
            return rows_with(connection, sql.select(column, *more), column, values)

        keys = [row["key"] for row in rows]
        self._deleted = {
            r.key for r in having(deletions.c.key, keys + [r["repeats"] for r in rows])
        }
        stored = having(items.c.key, keys, items.c.copy_key, items.c.case_id)
        self._stored = {(row.key, row.copy_key): row.case_id for row in stored}
        known = having(wordings.c.copy_key, (row["copy_key"] for row in rows), *wordings.c[1:])
        self._wordings = {row.copy_key: row._asdict() for row in known}
        unknown = (text for one, text in self._work if one.row["copy_key"] not in self._wordings)
        near = having(bands.c.band, (b for text in unknown for b in text.bands), bands.c.case_id)
        self._bands = {row.band: row.case_id for row in near}
        leads = sql.select(cases.c.id, items.c.item).join(items, items.c.id == cases.c.lead_id)
        self._lead_words = {
            row.id: copy_words(msgspec.json.decode(row.item, type=Item).wording)
            for row in rows_with(connection, leads, cases.c.id, self._bands.values())
        }
        self._cases = case_rows.load(connection, [*self._lead_words, *(r.case_id for r in known)])
        self._item_ids = iter(settings.take_numbers(connection, "items", len(rows)))
        self._last_case: int = settings.read(connection, "last.cases", 0)
        self._new_items: list[dict[str, Any]] = []
        self._new_terms: dict[int, list[int]] = {}
        self._new_bands: dict[int, int] = {}
        self._barring: set[bytes] = set()

    def run(self) -> list[int | None]:
        found = [self._add(one, text) for one, text in self._work]
        connection, added = self._connection, self._new_items
        insert(connection, items, added)
        upsert(
            connection, wordings, [self._wordings[key] for key in {r["copy_key"] for r in added}]
        )
        case_rows.save(connection, (self._cases[case] for case in {r["case_id"] for r in added}))
        upsert(connection, bands, [{"band": b, "case_id": c} for b, c in self._new_bands.items()])
        search.add(connection, self._new_terms)
        settings.write(connection, "last.cases", self._last_case)
        keep_deletions(connection, self._barring)
        return found

    def _add(self, one: _Prepared, text: _Text) -> int | None:
        row, verdict = one.row, one.sighting.verdict
        if barring := self._deleted & {row["key"], row["repeats"]}:
            self._barring |= barring
            return None
        if known := self._stored.get(identity := (row["key"], row["copy_key"])):
            return int(known)
        item_id = next(self._item_ids)
        if not (wording := self._wordings.get(row["copy_key"])):
            case = self._nearest(one, text) or self._open(one)
            wording = {
                "copy_key": row["copy_key"],
                "case_id": case.id,
                "item_id": None,
                "copies": 0,
            }
            self._wordings[row["copy_key"]] = wording
        case = self._cases[wording["case_id"]]
        if wording["item_id"] is None:
            wording["item_id"], self._new_terms[item_id] = item_id, text.terms
        if case.lead_id is None:
            self._lead(case, item_id, one, text)
        wording["copies"] += 1
        if verdict.score is not None:
            case.score = max(case.score or 0, verdict.score)
        case.count(row["source"], row["followers"], +1)
        if row["source"] == "report" and case.state == "decided":
            case.state = "disputed"
        self._stored[identity] = case.id
        self._new_items.append(row | {"id": item_id, "case_id": case.id, "stored_at": self._now})
        return case.id

    def _nearest(self, one: _Prepared, text: _Text) -> CaseRow | None:
        """Compared with a case's lead alone, so that a case cannot drift through a chain."""
        near = {self._bands.get(band) for band in text.bands} & self._lead_words.keys()
        alike = [(similarity.likeness(one.words, self._lead_words[c]), c) for c in near if c]
        likeness, best = max(alike, default=(0, 0))
        return self._cases[best] if likeness and one.sighting.source != "example" else None

    def _open(self, one: _Prepared) -> CaseRow:
        self._last_case += 1
        kind, is_example = one.sighting.item.inferred_kind, one.sighting.source == "example"
        case = self._cases[self._last_case] = CaseRow(
            self._last_case, kind, self._now, None, is_example
        )
        return case

    def _lead(self, case: CaseRow, item_id: int, one: _Prepared, text: _Text) -> None:
        case.lead_id = item_id
        if case.state == "erased":
            case.state = "open"
        if not case.is_example:
            self._lead_words[case.id] = one.words
            self._bands |= dict.fromkeys(text.bands, case.id)
            self._new_bands |= dict.fromkeys(text.bands, case.id)
