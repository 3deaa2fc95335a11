import pytest

from assay.errors import InputError, TooLargeError
from assay_store import audit, decisions, leases
from assay_store.case_files import case_file
from assay_store.errors import ConflictError, ForbiddenError, NotFoundError, StoreError
from assay_store.records import Filter
from tests.cases import ADMIN, ANN, BOB, CLAIM, distinct_text, stored


def standing(database, case):
    found = case_file(database, case).case
    return found.state, found.outcome


def test_a_decision_ends_the_lease_and_the_log_names_who_when_and_which_model(database):
    leases.hold(database, ANN, case := stored(database))
    made = decisions.decide(database, ANN, case, "misinformation", note=" seen\0before ")
    found = case_file(database, case)
    assert (found.case.state, found.case.holder, found.decisions) == ("decided", None, [made])
    assert [(note.who, note.text) for note in found.notes] == [("ann", "seen\0before")]
    [entry] = found.history
    assert (entry.who, entry.action, entry.model) == ("ann", "decide", "test-0000")
    assert entry.at >= made.at
    assert leases.next_case(database, BOB, Filter()) is None


def test_a_decision_is_replaced_only_by_name_and_an_undo_brings_it_back(database):
    first = decisions.decide(database, ANN, case := stored(database), "misinformation")
    with pytest.raises(ConflictError, match="decided meanwhile"):
        decisions.decide(database, BOB, case, "satire")
    second = decisions.decide(database, BOB, case, "satire", replaces=first.id)
    with pytest.raises(ConflictError, match="replaced"):
        decisions.undo(database, ANN, first.batch)
    with pytest.raises(ForbiddenError):
        decisions.undo(database, ANN, second.batch)
    assert decisions.undo(database, BOB, second.batch) == [case]
    assert standing(database, case) == ("decided", "misinformation")
    decisions.undo(database, ADMIN, first.batch)
    assert standing(database, case) == ("open", None)
    with pytest.raises(ConflictError, match="already undone"):
        decisions.undo(database, ANN, first.batch)
    with pytest.raises(NotFoundError):
        decisions.undo(database, ANN, 99)


def test_an_escalated_case_is_for_admins(database):
    decisions.decide(database, ANN, case := stored(database), "escalate")
    with pytest.raises(ForbiddenError):
        decisions.decide(database, BOB, case, "satire")
    with pytest.raises(ForbiddenError):
        leases.next_case(database, BOB, Filter(state="escalated"))
    with pytest.raises(ConflictError, match="already escalated"):
        decisions.decide(database, ADMIN, case, "escalate")
    assert leases.next_case(database, ADMIN, Filter(state="escalated")) == case
    decisions.undo(database, ADMIN, decisions.decide(database, ADMIN, case, "satire").batch)
    assert standing(database, case) == ("escalated", None)


def test_undoing_the_answer_to_a_dispute_reopens_the_dispute(database):
    first = decisions.decide(database, ANN, case := stored(database), "satire")
    stored(database, source="report")
    answer = decisions.decide(database, BOB, case, "misinformation", replaces=first.id)
    assert standing(database, case) == ("decided", "misinformation")
    decisions.undo(database, BOB, answer.batch)
    assert standing(database, case) == ("disputed", "satire")


def test_bulk_decides_what_was_counted_and_passes_over_what_has_changed(database, monkeypatch):
    for number in range(5):
        stored(database, distinct_text(number))
    chosen = decisions.select(database, ANN, Filter(q="claim"))
    assert (chosen.count, chosen.is_cut) == (5, False)
    late = stored(database, distinct_text(9))
    leases.hold(database, BOB, 1)
    decisions.decide(database, BOB, 2, "satire")
    decisions.decide(database, ADMIN, 3, "escalate")
    done = decisions.decide_all(database, ANN, [*chosen.case_ids, 5, 99], "misinformation")
    assert (done.decided, sorted(done.passed_over)) == ([5, 4], [1, 2, 3, 99])
    assert standing(database, late) == ("open", None)
    decisions.decide(database, BOB, 4, "satire", replaces=case_file(database, 4).case.decision_id)
    assert decisions.undo(database, ANN, done.batch) == [5]
    assert [standing(database, case) for case in (4, 5)] == [("decided", "satire"), ("open", None)]
    assert decisions.decide_all(database, ANN, [2], "satire", "note").batch is None
    monkeypatch.setattr(decisions, "MOST_IN_BULK", 2)
    assert decisions.select(database, ANN, Filter()) == decisions.Selection(2, [late, 5], True)
    with pytest.raises(TooLargeError):
        decisions.decide_all(database, ANN, [1, 2, 3], "satire")


def test_a_refused_decision_leaves_nothing(database):
    case, other = stored(database), stored(database, distinct_text(1))
    with pytest.raises(TooLargeError, match=r"^note: "):
        decisions.decide(database, ANN, case, "satire", note="x" * 5_001)
    with pytest.raises(InputError, match=r"^wordings: "):
        decisions.decide(database, ANN, case, "satire", wording_ids=["no hex"])
    foreign = case_file(database, other).lead.wording
    with pytest.raises(ConflictError):
        decisions.decide(database, ANN, case, "satire", wording_ids=[foreign])
    with pytest.raises(InputError, match=r"^note: "):
        decisions.add_note(database, ANN, case, " ")
    found = case_file(database, case)
    assert (found.case.state, found.decisions, found.notes, found.history) == ("open", [], [], [])


def test_the_audit_log_can_be_filtered_and_paged_but_not_changed(database):
    decisions.add_note(database, ANN, case := stored(database), CLAIM)
    decisions.undo(database, ADMIN, decisions.decide(database, BOB, case, "satire").batch)
    for change in (
        "UPDATE audit SET who = 'x'",
        "DELETE FROM audit",
        "REPLACE INTO audit SELECT * FROM audit"
        if "://" not in database.name
        else "TRUNCATE audit",
    ):
        with pytest.raises(StoreError, match="append-only"), database.writing() as connection:
            connection.exec_driver_sql(change)

    def actions(**wanted):
        return [entry.action for entry in audit.entries(database, audit.AuditFilter(**wanted))]

    assert actions() == actions(case_id=case) == ["undo", "decide", "note"]
    assert (
        actions(who="bob") == actions(action="decide") == actions(before=3, limit=1) == ["decide"]
    )
    assert "garlic" not in repr(audit.entries(database, audit.AuditFilter()))


def test_a_moderator_cannot_overrule_the_admin_who_settled_an_escalation(database):
    decisions.decide(database, ANN, case := stored(database), "escalate")
    settled = decisions.decide(database, ADMIN, case, "misinformation")
    with pytest.raises(ForbiddenError, match="escalate it again"):
        decisions.decide(database, ANN, case, "satire", replaces=settled.id)
    assert decisions.decide(database, ANN, case, "escalate", replaces=settled.id).id == 3
