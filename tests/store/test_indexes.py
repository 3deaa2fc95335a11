"""The indexes that are written in blocks and runs, against plain dictionaries."""

import random
from contextlib import closing

import sqlalchemy as sql
from alembic import command
from hypothesis import given
from hypothesis import strategies as st

from assay.copies import copy_words
from assay_store import erasure, intake, leads, postings, queue, search, similarity, tables
from assay_store.arrivals import prepared
from assay_store.database import Database
from assay_store.records import Filter
from assay_store.similarity import Signature
from tests.cases import CLAIM, distinct_text, sighting, stored


def found(database, words, after=None):
    return [case.id for case in queue.page(database, Filter(q=words), after, 500).cases]


def count(database, table):
    with database.reading() as connection:
        return connection.scalar(sql.select(sql.func.count()).select_from(table))


def test_a_band_names_its_latest_case_before_and_after_it_leaves_the_runs(database, small_blocks):
    chance, owners = random.Random(0), {}
    pool = [chance.randrange(-(2**63), 2**63) for _ in range(1_500)]
    with database.writing() as connection:
        for first in range(1, 200, 5):
            new = {c: Signature(chance.sample(pool, 8), c) for c in range(first, first + 5)}
            leads.add(connection, new)
            owners |= {band: case for case, own in new.items() for band in own.bands}
            assert leads.cases_by_band(connection, pool) == owners
        assert leads.sketches(connection, [7, 500]) == {7: 7}
        leads.remove(connection, gone := set(range(1, 201, 2)))
        left = leads.cases_by_band(connection, pool)
    assert gone.isdisjoint(left.values())
    assert left.items() >= {(band, case) for band, case in owners.items() if case not in gone}
    assert count(database, tables.band_runs) == 32


def test_search_keeps_its_order_when_late_wordings_join_cases_of_old_blocks(database, small_blocks):
    texts = [" ".join(distinct_text(3 * n + k) for k in range(3)) for n in range(30)]
    cases = intake.store(database, [sighting(text) for text in texts], posts_at_once=7)
    late = random.Random(0).sample(range(30), 12)
    intake.store(database, [sighting(f"{texts[n]} zebra", key=f"x:{n}") for n in late])
    assert count(database, tables.blocks) > 5
    assert found(database, "claim") == cases[::-1]
    assert found(database, "claim", "20") == cases[:19][::-1]
    assert found(database, "zebra claim") == sorted((cases[n] for n in late), reverse=True)
    erasure.delete_posts(database, [f"x:{n}" for n in late[1:]])
    assert found(database, "zebra") == [cases[late[0]]]


words = st.lists(st.sampled_from([f"w{number}" for number in range(40)]), max_size=60)


@given(shared=words, start=words, end=words, cut=st.integers(0, 15))
def test_a_sketch_never_rules_out_a_near_duplicate(shared, start, end, cut):
    texts = [*start[:cut], *shared], [*shared, *end[: 15 - cut]]
    one, other = (signature.sketch for signature in similarity.signatures_of(texts))
    assert similarity.may_be_alike(texts[0], one, other) or not similarity.likeness(*texts)


def test_a_sketch_rules_out_the_same_words_in_another_order():
    texts = CLAIM.split(), sorted(CLAIM.split())
    one, other = (signature.sketch for signature in similarity.signatures_of(texts))
    assert not similarity.may_be_alike(texts[0], one, other)


def test_what_an_older_store_holds_is_still_found_joined_and_erased(
    database_url, small_blocks, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(command, "upgrade", lambda to, _, real=command.upgrade: real(to, "0004"))
        old = Database.open(database_url)
    with closing(old), old.writing() as connection, monkeypatch.context() as patch:
        # The rows that both versions write alike come from the intake.
        patch.setattr(leads, "cases_by_band", lambda *_: {})
        patch.setattr(leads, "add", lambda *_: None)
        patch.setattr(postings, "add", lambda *_: None)
        intake._Intake(connection, *prepared([sighting(key="x:1")], 1)).run()
        listed = {"item_id": 1, "terms": postings.packed(search.terms_of(CLAIM))}
        connection.execute(sql.insert(tables.term_lists), listed)
        [signature] = similarity.signatures_of([copy_words(CLAIM)])
        bands = [{"band": band, "case_id": 1} for band in signature.bands]
        connection.execute(sql.insert(tables.bands), bands)
    with closing(Database.open(database_url)) as database:
        assert found(database, "garlic") == [1]
        assert stored(database, f"{CLAIM} wow", key="x:2") == 1
        stored(database, distinct_text(1))
        assert (count(database, tables.blocks), found(database, "garlic")) == (1, [1])
        erasure.delete_posts(database, ["x:1", "x:2"])
        assert (found(database, "garlic"), count(database, tables.bands)) == ([], 0)
