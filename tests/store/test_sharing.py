"""Processes of their own, on one database."""

import itertools
import multiprocessing
from contextlib import closing, suppress

import pytest

from assay_store import audit, decisions, intake, leases, queue
from assay_store.case_files import case_file
from assay_store.database import Database
from assay_store.records import Actor, Filter
from tests.cases import distinct_text, sighting

CASES = 96


@pytest.fixture(scope="module")
def processes():
    """Forked from a process that has imported the store, and has opened no database."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "alembic.command", "psycopg"])
    return context


def posts(numbers):
    return [sighting(distinct_text(number), key=f"x:{number}") for number in numbers]


def together(processes, address, jobs):
    """What each job returns. They all open the database at one moment."""
    start, results = processes.Barrier(len(jobs)), processes.Queue()
    stored = processes.Event()
    running = [
        processes.Process(target=run, args=(job, number, address, start, stored, results))
        for number, job in enumerate(jobs)
    ]
    for process in running:
        process.start()
    found = dict(results.get(timeout=120) for _ in jobs)
    for process in running:
        process.join()
    assert [error for error in found.values() if isinstance(error, Exception)] == []
    return [found[number] for number in range(len(jobs))]


def run(job, number, address, start, stored, results):
    start.wait()
    try:
        with closing(Database.open(address)) as database:
            results.put((number, job(database, number, stored)))
    except Exception as error:
        stored.set()
        results.put((number, error))


def store_posts(database, _, stored):
    found = [intake.store(database, posts(range(n, n + 8))) for n in range(0, CASES, 8)]
    stored.set()
    return list(itertools.chain(*found))


def moderate(database, number, stored):
    actor, made = Actor(f"moderator{number}"), {}
    while True:
        was_stored = stored.wait(0.01)
        if case := leases.next_case(database, actor, Filter()):
            # Each of these fails if someone else was given the case too.
            assert case_file(database, case).case.holder == actor.name
            made[case] = decisions.decide(database, actor, case, "misinformation").id
        elif was_stored:
            return made


def test_eight_moderators_beside_two_intakes_never_share_a_case_or_lose_a_decision(
    processes, database_url
):
    *made, first, second = together(processes, database_url, [moderate] * 8 + [store_posts] * 2)
    assert first == second
    assert sorted(itertools.chain(*made)) == sorted(first) == list(range(1, CASES + 1))
    assert sum(map(bool, made)) > 1
    with closing(Database.open(database_url)) as database:
        decided = queue.page(database, Filter(state="decided"), limit=CASES).cases
        logged = audit.entries(database, audit.AuditFilter(limit=1_000))
    assert {(case.id, case.decision_id, case.copies) for case in decided} == {
        (case, decision, 1) for own in made for case, decision in own.items()
    }
    assert sorted((entry.who, entry.case_id) for entry in logged) == sorted(
        (f"moderator{number}", case) for number, own in enumerate(made) for case in own
    )


def write_without_end(address, first, acknowledge):
    database = Database.open(address)
    for number in itertools.count(first, 5):
        cases = intake.store(database, posts(range(number, number + 5)))
        acknowledge.send(decisions.decide_all(database, Actor("ann"), cases, "satire").decided)


def test_nothing_acknowledged_is_lost_to_sigkill_and_nothing_is_half_done(processes, database_url):
    acknowledged = set()
    for turn in range(1, 4):
        reader, writer = processes.Pipe(duplex=False)
        arguments = (database_url, turn * 10**6, writer)
        (process := processes.Process(target=write_without_end, args=arguments)).start()
        writer.close()
        for _ in range(turn):
            acknowledged.update(reader.recv())
        # So that the signal comes at another point of the work each time.
        process.join(0.004 * turn)
        process.kill()
        process.join()
        with suppress(EOFError):
            while True:
                acknowledged.update(reader.recv())
    with closing(Database.open(database_url)) as database:
        found = queue.page(database, Filter(q="claim"), limit=10_000).cases
        logged = audit.entries(database, audit.AuditFilter(limit=1_000))
    decided = {case.id for case in found if case.outcome}
    assert decided >= acknowledged
    assert decided == {entry.case_id for entry in logged}
    assert (len(found) % 5, len(decided) % 5, found[0].id) == (0, 0, len(found))
