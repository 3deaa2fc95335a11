import random
import re
import subprocess
import time
from pathlib import Path

import pytest
import sqlalchemy as sql
from msgspec.structs import replace

from assay.errors import InputError
from assay_store import (
    decisions,
    erasure,
    intake,
    leases,
    queue,
    retention,
    search,
    similarity,
    tables,
)
from assay_store.case_files import case_file
from assay_store.errors import ConflictError
from assay_store.records import Filter
from assay_store.tables import deletions, items, metadata, skips
from tests.cases import ANN, CLAIM, distinct_text, sighting, stored

DAY = 24 * 3600


def everything(database):
    """Each byte of SQLite's files, or each value in PostgreSQL."""
    if "://" not in database.name:
        # In another process, since closing a file here would drop SQLite's locks on it.
        files = Path(database.name).parent.glob("assay.db*")
        return subprocess.run(["cat", *files], capture_output=True, check=True).stdout.lower()
    with database.reading() as connection:
        tables = metadata.tables.values()
        return repr([connection.execute(sql.select(t)).all() for t in tables]).encode().lower()


def count(database, table):
    with database.reading() as connection:
        return connection.scalar(sql.select(sql.func.count()).select_from(table))


def edit(text, key, own_id):
    post = sighting(text, key=key)
    return post._replace(item=replace(post.item, id=own_id))


def notes(database, case):
    return [note.text for note in case_file(database, case).notes]


def test_a_deletion_leaves_no_word_of_the_post_its_handle_or_what_quotes_it(database):
    other = stored(database, distinct_text(1))
    case = stored(database, key="x:1", author="herbfan", url="https://remedies.example/a")
    stored(database, repeats="x:1", author="herbfan")
    stored(database, "Its title: kitchen cure", source="report", repeats="x:1")
    intake.store(database, [sighting(source="report")._replace(comment="onions too")])
    decisions.decide_all(database, ANN, [case, other], "misinformation", "the garlic one again")
    decisions.add_note(database, ANN, case, "a paraphrase")
    traces = [b"garlic", b"doctors", b"herbfan", b"remedies", b"kitchen", b"onions", b"paraphrase"]
    assert [trace for trace in traces if trace in everything(database)] == traces
    assert erasure.delete_posts(database, ["x:1", "x:2"]) == 4
    assert [trace for trace in traces if trace in everything(database)] == []
    assert queue.page(database, Filter(q="garlic")).cases == []
    found = case_file(database, case)
    assert (found.lead, found.case.outcome, found.case.copies) == (None, "misinformation", 0)
    assert [entry.action for entry in found.history] == ["erase", "note", "decide"]
    with pytest.raises(ConflictError, match="erased"):
        decisions.add_note(database, ANN, case, CLAIM)


def test_no_trace_stays_in_sqlites_file_however_its_pages_were_rearranged(sqlite):
    chance = random.Random(0)
    posts = [
        sighting(f"qq{n}zz " * chance.choice([3, 10, 30, 100, 700]), key=f"x:{n}")
        for n in range(1_500)
    ]
    intake.store(sqlite, posts)
    order = [*chance.sample(range(750), 750), *chance.sample(range(750, 1_500), 750)]
    for done in range(250, len(order), 250):
        erasure.delete_posts(sqlite, [f"x:{n}" for n in order[done - 250 : done]])
        retention.expire(sqlite)
        left = {int(number) for number in re.findall(rb"qq(\d+)zz", everything(sqlite))}
        assert left == set(order[done:])
    assert count(sqlite, items) <= 1_250


def test_a_deletion_holds_against_whatever_comes_later(database, wait):
    first = sighting(key="x:1")
    intake.store(database, [first])
    erasure.delete_posts(database, ["x:1", "x:2"])
    late = [
        first,
        sighting("An edit about garlic", key="x:1"),
        sighting("Late, and about garlic", key="x:2"),
        sighting(repeats="x:1"),
        sighting("A reader's words on garlic", source="report", repeats="x:1"),
        sighting(CLAIM.upper(), source="report"),
    ]
    assert intake.store(database, late) == [None] * 6
    wait(1_000 * DAY)
    retention.expire(database)
    assert intake.store(database, late[:5]) == [None] * 5
    assert b"garlic" not in everything(database)


def test_someone_elses_post_of_the_same_text_stays_and_can_be_reported(database):
    case = stored(database, key="x:1", author="herbfan")
    stored(database, key="x:2", author="second")
    stored(database, source="report")
    for note in ("herbfan started this", "garlic cures nothing"):
        decisions.add_note(database, ANN, case, note)
    assert erasure.delete_posts(database, ["x:1"]) == 1
    [found] = queue.page(database, Filter(q="garlic")).cases
    assert (found.author, found.copies, found.reports) == ("second", 1, 1)
    assert notes(database, case) == ["garlic cures nothing"]
    assert b"herbfan" not in everything(database)
    assert erasure.delete_posts(database, ["x:2"]) == 2
    assert stored(database) == stored(database, source="report") == case + 1


def test_taking_a_retweet_back_leaves_the_reports_of_its_original(database):
    stored(database, key="x:2", repeats="x:1")
    case = stored(database, source="report")
    assert erasure.delete_posts(database, ["x:2"]) == 1
    assert stored(database, source="report") == case


def test_a_note_goes_with_the_text_that_it_quotes_though_that_is_not_the_lead(database):
    case, _ = stored(database), stored(database, f"{CLAIM} says Zorblat", key="x:2")
    for note in ('one adds "says Zorblat"', "checked with a pharmacist"):
        decisions.add_note(database, ANN, case, note)
    erasure.delete_posts(database, ["x:2"])
    assert notes(database, case) == ["checked with a pharmacist"]
    assert b"zorblat" not in everything(database)


@pytest.mark.parametrize("named", ["x:1", "x:2", "x:3"])
def test_a_deletion_of_any_version_erases_them_all(database, named):
    versions = [
        edit(CLAIM, "x:1", "1"),
        edit(f"{CLAIM}!", "x:1", "2"),
        edit("No garlic", "x:1", "3"),
    ]
    report = sighting("Seen: garlic", source="report", repeats="x:2")
    intake.store(database, [*versions, report, sighting(repeats="x:1")])
    assert erasure.delete_posts(database, [named]) == 4
    assert intake.store(database, [*versions, report]) == [None] * 4
    assert b"garlic" not in everything(database)


def test_a_deletion_that_names_an_edit_yet_to_arrive_erases_the_post_when_it_does(database):
    stored(database, key="x:1")
    assert erasure.delete_posts(database, ["x:2"]) == 0
    assert intake.store(database, [edit("No garlic", "x:1", "2")]) == [None]
    assert b"garlic" not in everything(database)
    assert stored(database, key="x:1") is None


def test_a_post_with_more_retweets_than_one_transaction_takes_is_erased_whole(database):
    retweets = [sighting(repeats="x:1") for _ in range(250)]
    intake.store(database, [edit(CLAIM, "x:1", "2"), *retweets, sighting(source="report")])
    leases.hold(database, ANN, 1)
    assert erasure.delete_posts(database, ["x:2"]) == 252
    found = case_file(database, 1).case
    assert (found.state, found.holder, found.copies, found.reports) == ("erased", None, 0, 0)


def test_erasure_does_not_depend_on_the_stemmer_or_the_minhash_of_the_day(
    database, small_blocks, monkeypatch
):
    keys = [f"x:{number}" for number in range(40)]
    intake.store(database, [sighting(distinct_text(n), key=key) for n, key in enumerate(keys)])
    hashed = tables.buckets, tables.term_lists, tables.bands, tables.signatures
    assert all(count(database, table) for table in hashed)
    monkeypatch.setattr(search, "terms_of", lambda _: [1])
    monkeypatch.setattr(similarity, "signatures_of", lambda texts: [([1], 1) for _ in texts])
    erasure.delete_posts(database, keys)
    assert [count(database, table) for table in hashed] == [0, 0, 0, 0]
    with database.reading() as connection:
        assert set(connection.scalars(sql.select(tables.band_runs.c.entries))) == {b""}


def test_retention_erases_old_items_and_keeps_what_was_decided(database, wait):
    decisions.decide(database, ANN, old := stored(database), "satire", note="garlic")
    leases.skip(database, ANN, old)
    erasure.delete_posts(database, ["x:never-stored"])
    wait(31 * DAY)
    young = stored(database, distinct_text(1))
    assert (retention.days(database), retention.expire(database)) == (None, 0)
    assert (count(database, skips), count(database, deletions)) == (0, 0)
    retention.set_days(database, "root", 30)
    assert retention.expire(database, time.time() - 2 * DAY) == 0
    assert (retention.days(database), retention.expire(database)) == (30, 1)
    assert b"garlic" not in everything(database)
    assert case_file(database, old).case.outcome == "satire"
    assert case_file(database, young).lead is not None
    for days in (0, -1, 10**30):
        with pytest.raises(InputError, match=r"^retention_days: "):
            retention.set_days(database, "root", days)
