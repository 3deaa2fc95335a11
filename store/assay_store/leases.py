"""A case is held by one moderator at a time, and a moderator holds one case."""

import time
from itertools import islice

import sqlalchemy as sql
from msgspec.structs import replace

from assay_store import audit, case_rows, queue
from assay_store.case_rows import CaseRow
from assay_store.database import Database, upsert
from assay_store.errors import ConflictError, ForbiddenError, NotFoundError
from assay_store.records import Actor, Filter
from assay_store.tables import cases, skips

# An open page renews its lease, so this is how long a closed laptop keeps a case from others.
LEASE_SECONDS = 300
SKIP_SECONDS = 24 * 3600
# Enough that moderators who ask at the same moment each find one.
_CANDIDATES = 16


def next_case(database: Database, actor: Actor, wanted: Filter) -> int | None:
    """Lease the first case of the list that nobody else holds, and that `actor` has not skipped."""
    if wanted.state == "escalated" and not actor.is_admin:
        raise ForbiddenError("escalated cases are for admins")
    wanted = replace(wanted, state=wanted.state or "open")
    while True:
        now = time.time()
        is_free = (
            cases.c.holder.is_(None) | (cases.c.holder == actor.name) | (cases.c.held_until <= now)
        )
        skipped = sql.select(skips.c.case_id).where(skips.c.who == actor.name, skips.c.until > now)
        # Looked for outside the writers' turn, since a narrow filter may take a while.
        with database.reading() as connection:
            walk = queue.in_order(
                connection, wanted, None, _CANDIDATES, is_free, cases.c.id.not_in(skipped)
            )
            candidates = [case for case, _ in islice(walk, _CANDIDATES)]
        with database.writing() as connection:
            if not candidates:
                _release_all(connection, actor)
                return None
            rows = case_rows.load(connection, candidates)
            for case in map(rows.__getitem__, candidates):
                if case.state == wanted.state and case.holder_at(now) in (None, actor.name):
                    _lease(connection, actor, case)
                    return case.id


def hold(database: Database, actor: Actor, case_id: int) -> None:
    """Take or renew the lease on one case."""
    with database.writing() as connection:
        _lease(connection, actor, available(connection, actor, case_id))


def release(database: Database, actor: Actor, case_id: int) -> None:
    """An admin may also end someone else's lease."""
    with database.writing() as connection:
        case = existing(connection, case_id)
        if (holder := case.holder_at(time.time())) not in (None, actor.name):
            if not actor.is_admin:
                raise ConflictError(f"{holder} holds case {case_id}")
            audit.record(
                connection, audit.Act(actor.name, "release", case_id, detail={"holder": holder})
            )
        case.release()
        case_rows.save(connection, [case])


def skip(database: Database, actor: Actor, case_id: int) -> None:
    """For a day, `next_case` passes over it for `actor`, and for nobody else."""
    with database.writing() as connection:
        existing(connection, case_id)
        until = time.time() + SKIP_SECONDS
        upsert(connection, skips, [{"who": actor.name, "case_id": case_id, "until": until}])
        _release_all(connection, actor, cases.c.id == case_id)
        audit.record(connection, audit.Act(actor.name, "skip", case_id))


def forget_skips(database: Database, actor: Actor) -> int:
    with database.writing() as connection:
        return connection.execute(sql.delete(skips).where(skips.c.who == actor.name)).rowcount


def existing(connection: sql.Connection, case_id: int) -> CaseRow:
    if not (case := case_rows.load(connection, [case_id]).get(case_id)):
        raise NotFoundError(f"there is no case {case_id}")
    return case


def available(connection: sql.Connection, actor: Actor, case_id: int) -> CaseRow:
    case = existing(connection, case_id)
    require_available(actor, case)
    return case


def require_available(actor: Actor, case: CaseRow) -> None:
    if (holder := case.holder_at(time.time())) not in (None, actor.name):
        raise ConflictError(f"{holder} holds case {case.id}. Take the next one")
    if case.state == "escalated" and not actor.is_admin:
        raise ForbiddenError(f"case {case.id} is escalated, so it is for an admin")


def _lease(connection: sql.Connection, actor: Actor, case: CaseRow) -> None:
    _release_all(connection, actor)
    until = time.time() + LEASE_SECONDS
    connection.execute(
        sql.update(cases).where(cases.c.id == case.id).values(holder=actor.name, held_until=until)
    )


def _release_all(connection: sql.Connection, actor: Actor, *only: sql.ColumnElement[bool]) -> None:
    held = sql.update(cases).where(cases.c.holder == actor.name, *only)
    connection.execute(held.values(holder=None, held_until=None))
