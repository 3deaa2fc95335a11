import pytest

from assay_store import audit, decisions, leases
from assay_store.case_files import case_file
from assay_store.errors import ConflictError, NotFoundError
from assay_store.records import Filter
from tests.cases import ADMIN, ANN, BOB, distinct_text, stored


@pytest.fixture(autouse=True)
def _three_cases(database):
    for number, score in enumerate([0.9, 0.8, 0.7]):
        stored(database, distinct_text(number), score)


def take(database, actor, **wanted):
    return leases.next_case(database, actor, Filter(**wanted))


def holders(database):
    return [case_file(database, case).case.holder for case in (1, 2, 3)]


def test_each_moderator_gets_the_first_free_case_and_holds_only_one(database):
    assert [take(database, who) for who in (ANN, BOB, ANN)] == [1, 2, 1]
    leases.hold(database, ANN, 3)
    assert holders(database) == [None, "bob", "ann"]
    assert take(database, ADMIN, q="claim") == 1
    assert take(database, ANN, min_score=0.75) is None
    assert holders(database) == ["root", "bob", None]


def test_a_held_case_is_no_one_elses_until_its_lease_runs_out(database, wait):
    take(database, ANN)
    wait(leases.LEASE_SECONDS - 60)
    leases.hold(database, ANN, 1)
    wait(leases.LEASE_SECONDS - 60)
    for act in (leases.hold, leases.release, lambda *args: decisions.decide(*args, "satire")):
        with pytest.raises(ConflictError, match="ann holds case 1"):
            act(database, BOB, 1)
    wait(61)
    assert holders(database) == [None] * 3
    assert take(database, BOB) == 1
    with pytest.raises(ConflictError, match="bob holds case 1"):
        decisions.decide(database, ANN, 1, "satire")


def test_an_admin_can_end_a_lease_and_the_log_says_so(database):
    take(database, ANN)
    leases.release(database, ADMIN, 1)
    [entry] = audit.entries(database, audit.AuditFilter())
    assert (entry.who, entry.action, entry.detail) == ("root", "release", {"holder": "ann"})
    assert take(database, BOB) == 1
    with pytest.raises(NotFoundError):
        leases.hold(database, ANN, 4)


def test_a_skip_is_for_oneself_and_for_a_day(database, wait):
    leases.skip(database, ANN, take(database, ANN))
    assert (take(database, ANN), take(database, ANN, max_score=0.95), take(database, BOB)) == (
        2,
        2,
        1,
    )
    leases.skip(database, ANN, 1)
    assert holders(database) == ["bob", "ann", None]
    wait(leases.SKIP_SECONDS + 1)
    assert take(database, ANN) == 1
    leases.skip(database, ANN, 1)
    assert (leases.forget_skips(database, ANN), take(database, ANN)) == (1, 1)
