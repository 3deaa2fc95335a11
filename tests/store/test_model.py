"""Any history of the store, against a plain account of what it should hold."""

import itertools
import struct
import time
from collections import Counter

import pytest
import sqlalchemy as sql
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from assay import Item
from assay.copies import copy_key, copy_words
from assay_store import decisions, erasure, intake, lessons, queue, retention, similarity, tables
from assay_store.case_files import case_file
from assay_store.errors import ConflictError
from assay_store.records import Filter
from tests.cases import ADMIN, CLAIM, sighting

OTHER = "The moon landing was filmed in a studio by actors who were paid in gold"
TEXTS = [CLAIM, f"{CLAIM} zebra", f"{CLAIM} walrus", f"False: {CLAIM}", OTHER]
CHECKED = (
    "cases items wordings blocks buckets term_lists bands band_runs notes marks records".split()
)
DAY = 24 * 3600

texts, keys = st.sampled_from(TEXTS), st.sampled_from([f"x:{number}" for number in range(6)])


class Store(RuleBasedStateMachine):
    def __init__(self, database, clock):
        super().__init__()
        self.database, self.clock, self.numbers = database, clock, itertools.count()
        with database.writing() as connection:
            for table in tables.metadata.tables.values():
                if table not in (tables.audit, tables.settings):
                    connection.execute(sql.delete(table))
        retention.set_days(database, "root", 2)
        # By key and text: the sighting, its case and when it came.
        self.items = {}
        self.deleted, self.barred_texts = set(), set()
        # Not undone, oldest first: the decision and the texts that it rules on.
        self.made = []
        self.evidence = None

    def texts_of(self, case=None):
        return [text for (_, text), (_, own, _) in self.items.items() if case in (None, own)]

    def arrive(self, arrival):
        text, is_report = arrival.item.text, arrival.source == "report"
        is_barred = is_report and text in self.barred_texts and text not in self.texts_of()
        [case] = intake.store(self.database, [arrival])
        assert (case is None) == (is_barred or bool(self.deleted & {arrival.key, arrival.repeats}))
        if case:
            self.items.setdefault((arrival.key, text), (arrival, case, self.clock[0]))

    @rule(key=keys, text=texts, author=st.sampled_from(["amy", "ben"]))
    def post(self, key, text, author):
        self.arrive(sighting(text, key=key, author=author))

    @rule(original=keys, text=texts)
    def retweet(self, original, text):
        self.arrive(sighting(text, repeats=original))

    @rule(original=st.none() | keys, text=texts)
    def report(self, original, text):
        self.arrive(sighting(text, source="report", repeats=original))

    @rule(key=keys)
    def delete(self, key):
        self.deleted.add(key)
        before = {name: found[0] for name, found in self.items.items()}
        left = {name: one for name, one in before.items() if key not in (one.key, one.repeats)}
        posted = [
            {n[1] for n, one in some.items() if one.source == "stream"} for some in (before, left)
        ]
        self.barred_texts |= (lost := posted[0] - posted[1])
        self.items = {name: self.items[name] for name in left if name[1] not in lost}
        assert erasure.delete_posts(self.database, [key]) == len(before) - len(self.items)

    @precondition(lambda self: self.items)
    @rule(data=st.data(), outcome=st.sampled_from(["misinformation", "satire", "escalate"]))
    def decide(self, data, outcome):
        case = data.draw(st.sampled_from(sorted({case for _, case, _ in self.items.values()})))
        seen = case_file(self.database, case)
        if not (outcome == "escalate" and seen.case.state == "escalated"):
            named = data.draw(st.sets(st.sampled_from(sorted(set(self.texts_of(case))))))
            made = decisions.decide(
                *(self.database, ADMIN, case, outcome),
                note=seen.lead.item.text,
                wording_ids=[copy_key(Item(text=text)).hex() for text in named],
                replaces=seen.case.decision_id,
            )
            self.made.append((made, named or {seen.lead.item.text}))

    @precondition(lambda self: self.made)
    @rule(data=st.data())
    def undo(self, data):
        place = data.draw(st.integers(0, len(self.made) - 1))
        made, _ = self.made[place]
        if any(later.case_id == made.case_id for later, _ in self.made[place + 1 :]):
            with pytest.raises(ConflictError):
                decisions.undo(self.database, ADMIN, made.batch)
        else:
            assert decisions.undo(self.database, ADMIN, made.batch) == [made.case_id]
            del self.made[place]

    @rule()
    def expire(self):
        self.clock[0] += 1.1 * DAY
        retention.expire(self.database)
        oldest = self.clock[0] - 2 * DAY
        self.items = {name: found for name, found in self.items.items() if found[2] >= oldest}

    def standing(self):
        return {m.case_id: (m.outcome, ruled) for m, ruled in self.made if m.outcome != "escalate"}

    @invariant()
    def the_evidence_is_what_stands(self):
        self.evidence = lessons.refreshed(self.database, self.evidence)
        assert self.evidence == lessons.refreshed(self.database, None)
        assert (self.evidence.rulings if self.evidence else {}) == {
            copy_key(Item(text=text)): outcome
            for outcome, ruled in self.standing().values()
            for text in ruled
        }

    @invariant()
    def search_finds_what_is_stored(self):
        found = {case.id for case in queue.page(self.database, Filter(q="zebra")).cases}
        assert found == {case for name, (_, case, _) in self.items.items() if "zebra" in name[1]}

    @invariant()
    def the_rows_agree(self):
        with self.database.reading() as connection:
            rows = {
                name: connection.execute(sql.select(getattr(tables, name))).all()
                for name in CHECKED
            }
        items = {row.id: row for row in rows["items"] if row.case_id}
        self.check_cases(rows, items)
        assert Counter(row.copy_key for row in items.values()) == Counter(
            {row.copy_key: row.copies for row in rows["wordings"]}
        )
        indexed = {row.item_id: row for row in rows["wordings"] if row.copies}
        assert all(items[item].copy_key == row.copy_key for item, row in indexed.items())
        assert {row.item_id for row in rows["term_lists"]} == indexed.keys()
        sealed = max((row.last_item for row in rows["blocks"]), default=0)
        postings = b"".join(row.postings for row in rows["buckets"])
        assert sorted(struct.iter_unpack("<3q", postings)) == sorted(
            (term, items[row.item_id].case_id, row.item_id)
            for row in rows["term_lists"]
            for (term,) in struct.iter_unpack("<q", row.terms)
            if row.item_id <= sealed
        )
        confirmed = Counter(row.author_key for row in rows["marks"] if row.is_confirmed)
        assert confirmed == Counter({row.author_key: row.confirmed for row in rows["records"]})
        assert {row.case_id for row in rows["marks"]} <= self.standing().keys()

    def check_cases(self, rows, items):
        counts = Counter((case, one.source) for one, case, _ in self.items.values())
        assert Counter((row.case_id, row.source) for row in items.values()) == counts
        latest, standing = {made.case_id: made for made, _ in self.made}, self.standing()
        runs = b"".join(row.entries for row in rows["band_runs"])
        bands = [*rows["bands"], *struct.iter_unpack("<2q", runs)]
        for case in rows["cases"]:
            own = self.texts_of(case.id)
            assert (case.copies, case.reports) == (
                counts[case.id, "stream"],
                counts[case.id, "report"],
            )
            assert case.outcome == standing.get(case.id, [None])[0]
            assert case.decision_id == (latest[case.id].id if case.id in latest else None)
            if not own:
                assert (case.lead_id, case.state) == (None, "decided" if case.outcome else "erased")
            elif case.id not in latest:
                assert case.state == "open"
            elif latest[case.id].outcome == "escalate":
                assert case.state == "escalated"
            else:
                may_be_disputed = case.reports or case.outcome == "satire"
                assert case.state == "decided" or (case.state == "disputed" and may_be_disputed)
            lead = [
                text for text in own if copy_key(Item(text=text)) == items[case.lead_id].copy_key
            ]
            assert bool(lead) == bool(own)
            lead_bands = similarity.signatures_of([copy_words(lead[0])])[0].bands if lead else []
            assert {band for band, owner in bands if owner == case.id} <= {*lead_bands}
            assert {row.text.decode() for row in rows["notes"] if row.case_id == case.id} <= {
                text for text in TEXTS if any(text in kept for kept in own)
            }


def test_any_history_keeps_counts_leads_search_and_rulings_consistent(
    database, small_blocks, monkeypatch
):
    clock = [time.time()]
    monkeypatch.setattr(time, "time", lambda: clock[0])
    limits = settings(max_examples=8, stateful_step_count=25)
    run_state_machine_as_test(lambda: Store(database, clock), settings=limits)
