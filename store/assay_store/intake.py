"""Puts flagged items and readers' reports into cases."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import msgspec
import sqlalchemy as sql

from assay import Item
from assay.copies import copy_words
from assay_store import case_rows, leads, postings, settings, similarity
from assay_store.arrivals import Arrival, prepared
from assay_store.case_rows import CaseRow
from assay_store.citations import is_refuted
from assay_store.database import Database, upsert
from assay_store.erasure import delete_posts, keep_deletions
from assay_store.lookups import put, rows_with
from assay_store.records import Sighting
from assay_store.tables import deletions, edits, items, rulings, wordings

# Items that are written together share pages and one wait for the disk. Moderators wait meanwhile,
# so a transaction is kept under a second.
_POSTS_AT_ONCE = 4_096


def store(
    database: Database, sightings: Iterable[Sighting], *, posts_at_once: int = _POSTS_AT_ONCE
) -> list[int | None]:
    """The case of each, on disk. None for a post that its platform has deleted.

    It can be called again with the same sightings, after a failure or not. More `posts_at_once`
    is faster, and keeps other writers waiting for longer.
    """
    found: list[int | None] = []
    for part in prepared(sightings, posts_at_once):
        with database.writing() as connection:
            intake = _Intake(connection, part)
            found += intake.run()
        delete_posts(database, intake.deleted_by_edit)
    return found


@dataclass(slots=True)
class _Wording:
    """A row of `wordings`, after its key."""

    case_id: int
    item_id: int | None = None
    copies: int = 0


class _Intake:
    """One transaction. It reads what its items may touch, works in memory, and writes once."""

    def __init__(self, connection: sql.Connection, arrivals: Sequence[Arrival]) -> None:
        self._connection, self._arrivals, self._now = connection, arrivals, time.time()
        names = [key for one in arrivals for key in one.post_keys]
        names += [one.copy_key for one in arrivals if one.sighting.source == "report"]
        self._deleted = {row.key for row in self._having(deletions.c.key, names)}
        known = self._having(wordings.c.copy_key, (o.copy_key for o in arrivals), *wordings.c[1:])
        self._wordings = {row[0]: _Wording(*row[1:]) for row in known}
        # An item cannot be stored without its wording.
        keys = (one.key for one in arrivals if one.copy_key in self._wordings)
        stored = self._having(items.c.key, keys, items.c.copy_key, items.c.case_id)
        self._stored: dict[tuple[bytes, bytes], int] = {row[:2]: row[2] for row in stored}
        ruled = self._having(rulings.c.copy_key, self._wordings, rulings.c.outcome)
        self._ruled = {row.copy_key for row in ruled if row.outcome}
        unknown = [one for one in arrivals if one.copy_key not in self._wordings]
        wanted = chain.from_iterable(one.signature.bands for one in unknown)
        self._bands = leads.cases_by_band(connection, wanted)
        self._sketches = leads.sketches(connection, self._bands.values())
        near = {case for one in unknown for case in self._candidates(one)}
        self._cases = case_rows.load(connection, [*near, *(row.case_id for row in known)])
        lead_ids = (self._cases[case].lead_id for case in near)
        self._lead_words = {
            case: copy_words(msgspec.json.decode(item, type=Item).wording)
            for _, case, item in self._having(items.c.id, lead_ids, items.c.case_id, items.c.item)
        }
        self._item_ids = iter(settings.take_numbers(connection, "items", len(arrivals)))
        self._last_case: int = settings.read(connection, "last.cases", 0)
        self._new_items: list[tuple[object, ...]] = []
        self._changed: dict[bytes, _Wording] = {}
        self._new_terms: list[postings.Indexed] = []
        self._new_leads: dict[int, similarity.Signature] = {}
        self._new_edits: dict[bytes, bytes] = {}
        self._barring: set[bytes] = set()
        # Posts whose deletion named an edit that had not arrived. Earlier versions may be stored.
        self.deleted_by_edit: list[str] = []

    def run(self) -> list[int | None]:
        found = [None if self._is_deleted(one) else self._add(one) for one in self._arrivals]
        connection, changed = self._connection, self._changed
        put(connection, items, self._new_items, are_new=True)
        put(connection, wordings, [(k, w.case_id, w.item_id, w.copies) for k, w in changed.items()])
        case_ids = sorted({wording.case_id for wording in changed.values()})
        case_rows.save(connection, map(self._cases.__getitem__, case_ids))
        leads.add(connection, self._new_leads)
        postings.add(connection, self._new_terms)
        upsert(connection, edits, [{"edit_key": e, "key": k} for e, k in self._new_edits.items()])
        settings.write(connection, "last.cases", self._last_case)
        keep_deletions(connection, self._barring)
        return found

    def _having(
        self, column: sql.Column[Any], values: Iterable[Any], *more: Any
    ) -> list[sql.Row[*tuple[Any, ...]]]:
        return rows_with(self._connection, sql.select(column, *more), column, values)

    def _is_deleted(self, one: Arrival) -> bool:
        if not self._deleted:
            return False
        if barring := self._deleted.intersection(one.post_keys):
            self._barring |= barring
            if one.edit_key in barring:
                self.deleted_by_edit.append(one.sighting.key)
            return True
        # A reader may send the text of a deleted post without saying which post it was.
        key = one.copy_key
        is_stored = key in self._wordings and self._wordings[key].copies
        return one.sighting.source == "report" and key in self._deleted and not is_stored

    def _add(self, one: Arrival) -> int:
        source, verdict = one.sighting.source, one.sighting.verdict
        if one.edit_key:
            self._new_edits[one.edit_key] = one.key
        if known := self._stored.get(identity := (one.key, one.copy_key)):
            return known
        item_id = next(self._item_ids)
        if not (wording := self._wordings.get(one.copy_key)):
            case = self._nearest(one) or self._open(one)
            wording = self._wordings[one.copy_key] = _Wording(case.id)
        case = self._cases[wording.case_id]
        if wording.item_id is None:
            wording.item_id = item_id
            self._new_terms.append(postings.Indexed(item_id, case.id, one.terms))
        if case.lead_id is None:
            self._lead(case, item_id, one)
        elif source == "stream" and not case.copies and case.lead_id == wording.item_id:
            # The post itself takes the place of what a reader said of it.
            case.lead_id = item_id
        wording.copies += 1
        if verdict.score is not None:
            case.score = max(case.score or 0, verdict.score)
        if verdict.reasons and is_refuted(verdict):
            case.refuted_id = item_id
        case.count(source, one.followers, +1)
        # A wording that the decision left out is still being flagged, and nobody would see that.
        if case.state == "decided" and (
            source == "report" or (case.is_cleared and one.copy_key not in self._ruled)
        ):
            case.state = "disputed"
        self._stored[identity], self._changed[one.copy_key] = case.id, wording
        self._new_items.append(one.row(item_id, case.id, self._now))
        return case.id

    def _candidates(self, one: Arrival) -> list[int]:
        """The cases that share a band with it, but for those that a glance rules out."""
        own, sketch = one.signature
        return [
            case
            for case in set(filter(None, map(self._bands.get, own)))
            if similarity.may_be_alike(one.words, sketch, self._sketches.get(case, sketch))
        ]

    def _nearest(self, one: Arrival) -> CaseRow | None:
        """Compared with a case's lead alone, so that a case cannot drift through a chain.

        A cleared case takes no new wording: the difference may be what made it harmless.
        """
        near = [case for case in self._candidates(one) if not self._cases[case].is_cleared]
        if not near:
            return None
        alike = [(similarity.likeness(one.words, self._lead_words[case]), case) for case in near]
        likeness, best = max(alike)
        return self._cases[best] if likeness else None

    def _open(self, one: Arrival) -> CaseRow:
        self._last_case += 1
        kind, is_example = one.sighting.item.inferred_kind, one.sighting.source == "example"
        case = self._cases[self._last_case] = CaseRow(
            self._last_case, kind, self._now, None, is_example
        )
        return case

    def _lead(self, case: CaseRow, item_id: int, one: Arrival) -> None:
        case.lead_id = item_id
        if case.state == "erased":
            case.state = "escalated" if case.decision_id else "open"
        self._lead_words[case.id] = one.words
        if one.signature.bands:
            self._bands |= dict.fromkeys(one.signature.bands, case.id)
            self._sketches[case.id], self._new_leads[case.id] = one.signature.sketch, one.signature
