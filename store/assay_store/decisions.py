"""Deciding cases, one or many, and undoing that."""

import time
from collections.abc import Sequence
from itertools import islice
from typing import Any

import msgspec
import sqlalchemy as sql
from msgspec import Struct

from assay import Verdict
from assay.errors import InputError, TooLargeError
from assay_store import audit, case_rows, lessons, queue, settings
from assay_store.case_rows import CaseRow
from assay_store.database import Database
from assay_store.errors import ConflictError, ForbiddenError, NotFoundError
from assay_store.leases import existing, require_available
from assay_store.lookups import insert, rows_with
from assay_store.records import Actor, Decision, Filter, Outcome, moment
from assay_store.settling import settle
from assay_store.tables import cases, decisions, items, notes, wordings

# More than one person can have looked over, and one transaction should hold.
MOST_IN_BULK = 1_000
LONGEST_NOTE = 5_000


class Selection(Struct, frozen=True):
    """What a bulk decision would cover. `is_cut` says that more cases match."""

    count: int
    case_ids: list[int]
    is_cut: bool


class Bulk(Struct, frozen=True):
    """`passed_over` says why each of the other cases was left as it was."""

    batch: int | None
    decided: list[int]
    passed_over: dict[int, str]


def decide(
    database: Database,
    actor: Actor,
    case_id: int,
    outcome: Outcome,
    *,
    note: str | None = None,
    wording_ids: Sequence[str] = (),
    replaces: int | None = None,
) -> Decision:
    """It rules on the texts that are named, or else on the lead's alone, and so on their copies.

    `replaces` is the case's `decision_id` as the moderator saw it: none is overwritten unseen.
    """
    with database.writing() as connection:
        case = existing(connection, case_id)
        _require_decidable(actor, case, outcome, replaces)
        if case.outcome and outcome != "escalate" and not actor.is_admin:
            _require_never_escalated(connection, case)
        named = _named_wordings(connection, case, wording_ids)
        [row] = _decide(connection, actor, [case], outcome, note, named)
    return decision_of(row)


def select(database: Database, actor: Actor, wanted: Filter) -> Selection:
    """The undecided cases of a list. `decide_all` takes these ids, so it decides no later one."""
    states = ("open", "escalated") if actor.is_admin else ("open",)
    with database.reading() as connection:
        walk = queue.in_order(connection, wanted, None, MOST_IN_BULK + 1, cases.c.state.in_(states))
        found = [case for case, _ in islice(walk, MOST_IN_BULK + 1)]
    return Selection(len(found[:MOST_IN_BULK]), found[:MOST_IN_BULK], len(found) > MOST_IN_BULK)


def decide_all(
    database: Database, actor: Actor, ids: Sequence[int], outcome: Outcome, note: str | None = None
) -> Bulk:
    """A case that someone else holds, or that has a ruling, is passed over."""
    if len(ids) > MOST_IN_BULK:
        raise TooLargeError(f"more than {MOST_IN_BULK:,}. Decide them in parts", "case_ids")
    with database.writing() as connection:
        found = case_rows.load(connection, ids)
        passed_over = {case: "there is no such case" for case in ids if case not in found}
        for case in found.values():
            try:
                if case.outcome and case.state != "escalated":
                    raise ConflictError(f"case {case.id} is decided. Change that on its own page")
                _require_decidable(actor, case, outcome, case.decision_id)
            except (ConflictError, ForbiddenError) as error:
                passed_over[case.id] = str(error)
        ready = [found[case] for case in dict.fromkeys(ids) if case not in passed_over]
        rows = _decide(connection, actor, ready, outcome, note)
    return Bulk(rows[0]["batch"] if rows else None, [case.id for case in ready], passed_over)


def undo(database: Database, actor: Actor, batch: int) -> list[int]:
    """Undo a decision, or all that were made with it, and give their cases. A decision's `batch` is
    its own id unless it was made in bulk. One that a later decision has replaced stays."""
    with database.writing() as connection:
        made = connection.execute(sql.select(decisions).where(decisions.c.batch == batch)).all()
        if not made:
            raise NotFoundError(f"there is no decision {batch}")
        if made[0].who != actor.name and not actor.is_admin:
            raise ForbiddenError(
                f"{made[0].who} made this decision, so only they or an admin can undo it"
            )
        found = case_rows.load(connection, (row.case_id for row in made))
        if not (latest := [row for row in made if found[row.case_id].decision_id == row.id]):
            raise ConflictError(
                f"decision {batch} is already undone, or a later one has replaced it"
            )
        undone = sql.update(decisions).where(decisions.c.id.in_([row.id for row in latest]))
        connection.execute(undone.values(undone_at=time.time()))
        settle(
            connection,
            actor,
            "undo",
            [found[row.case_id] for row in latest],
            [r._asdict() for r in latest],
        )
    return [row.case_id for row in latest]


def add_note(database: Database, actor: Actor, case_id: int, text: str) -> None:
    if not text.strip():
        raise InputError("a note cannot be empty", "note")
    with database.writing() as connection:
        case = existing(connection, case_id)
        _require_text(case)
        _add_notes(connection, actor, [case], text)
        audit.record(connection, audit.Act(actor.name, "note", case_id))


def decision_of(row: dict[str, Any]) -> Decision:
    ruled = [key.hex() for key in lessons.split_keys(row["copy_keys"])]
    undone_at = moment(row["undone_at"]) if row["undone_at"] else None
    same = (row[name] for name in ("id", "case_id", "outcome", "who"))
    return Decision(*same, moment(row["at"]), row["model"], row["batch"], ruled, undone_at)  # type: ignore[call-arg]


def _require_decidable(actor: Actor, case: CaseRow, outcome: Outcome, replaces: int | None) -> None:
    require_available(actor, case)
    _require_text(case)
    if case.state == "escalated" and outcome == "escalate":
        raise ConflictError(f"case {case.id} is already escalated")
    # Deciding is what an escalation asks for, so it need not be named.
    if replaces != case.decision_id and not (case.state == "escalated" and replaces is None):
        raise ConflictError(f"case {case.id} was decided meanwhile. Look at it again")


def _require_never_escalated(connection: sql.Connection, case: CaseRow) -> None:
    escalations = sql.select(decisions.c.id).where(
        decisions.c.case_id == case.id,
        decisions.c.outcome == "escalate",
        decisions.c.undone_at.is_(None),
    )
    if connection.execute(escalations).first():
        raise ForbiddenError(f"an admin settled case {case.id}. To change that, escalate it again")


def _require_text(case: CaseRow) -> None:
    if case.lead_id is None:
        raise ConflictError(f"the text of case {case.id} has been erased")


def _named_wordings(connection: sql.Connection, case: CaseRow, names: Sequence[str]) -> list[bytes]:
    try:
        keys = list(dict.fromkeys(map(bytes.fromhex, names)))
    except ValueError as error:
        raise InputError("expected the ids of this case's wordings", "wordings") from error
    own = sql.select(wordings.c.copy_key).where(wordings.c.case_id == case.id)
    if len(rows_with(connection, own, wordings.c.copy_key, keys)) < len(keys):
        raise ConflictError(f"case {case.id} no longer has one of these texts. Look at it again")
    return keys


def _decide(
    connection: sql.Connection,
    actor: Actor,
    chosen: Sequence[CaseRow],
    outcome: Outcome,
    note: str | None,
    named: Sequence[bytes] = (),
) -> list[dict[str, Any]]:
    query = sql.select(items.c.id, items.c.copy_key, items.c.verdict)
    leads = {r.id: r for r in rows_with(connection, query, items.c.id, (c.lead_id for c in chosen))}
    numbers, now = settings.take_numbers(connection, "decisions", len(chosen)), time.time()
    rows = [
        {
            "id": number,
            "case_id": case.id,
            "outcome": outcome,
            "who": actor.name,
            "at": now,
            "model": msgspec.json.decode(leads[case.lead_id].verdict, type=Verdict).model,
            "score": case.score,
            "batch": numbers[0],
            "copy_keys": b"".join(named) or leads[case.lead_id].copy_key,
            "undone_at": None,
        }
        for number, case in zip(numbers, chosen, strict=True)
    ]
    insert(connection, decisions, rows)
    if note and note.strip():
        _add_notes(connection, actor, chosen, note)
    for case in chosen:
        case.release()
    settle(connection, actor, "decide", chosen, rows)
    return rows


def _add_notes(
    connection: sql.Connection, actor: Actor, noted: Sequence[CaseRow], text: str
) -> None:
    if len(text) > LONGEST_NOTE:
        raise TooLargeError(f"longer than {LONGEST_NOTE:,} characters. Shorten it", "note")
    shared = {"who": actor.name, "at": time.time(), "text": text.strip().encode(errors="replace")}
    numbers = settings.take_numbers(connection, "notes", len(noted))
    rows = [
        shared | {"id": n, "case_id": case.id, "batch": numbers[0]}
        for n, case in zip(numbers, noted, strict=True)
    ]
    insert(connection, notes, rows)
