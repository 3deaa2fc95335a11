"""The store's side of access, on both databases."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from unittest import mock

import argon2
import pytest
import sqlalchemy as sql
from hypothesis import given
from hypothesis import strategies as st

from assay import AssayError
from assay.errors import InputError
from assay_store import audit
from assay_store.accounts import links, logins, names, passwords, people, sessions, throttle, tokens
from assay_store.accounts.errors import ThrottledError, UnauthorizedError
from assay_store.accounts.records import COMMAND_LINE, AccountChange, NewToken
from assay_store.errors import ConflictError, ForbiddenError
from assay_store.tables import metadata
from tests.callers import PASSWORD, account

DISABLE, DEMOTE = AccountChange(is_disabled=True), AccountChange(role="moderator")


@pytest.fixture
def store(database, cheap_hashes):
    account(database, "root", "admin")
    account(database, "ann", "moderator")
    return database


@pytest.fixture
def skip_ahead(monkeypatch):
    now = [time.time()]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return lambda seconds: now.__setitem__(0, now[0] + seconds)


def log_in(database, name="ann", password=PASSWORD, address="192.0.2.1", device=""):
    return logins.log_in(database, name, password, address, device)


def guess(database, name="ann", address="192.0.2.1"):
    with pytest.raises((UnauthorizedError, ThrottledError)) as refusal:
        log_in(database, name, "guess", address)
    return refusal.value


def winners(work, values):
    def attempt(value):
        with suppress(AssayError):
            return work(value)

    with ThreadPoolExecutor(len(values)) as threads:
        return [result for result in threads.map(attempt, values) if result]


@pytest.mark.parametrize(
    "name",
    [
        *("ALICE", "\u0430lice", "aIice", "a1ice", "\uff41lice", "\u0410LICE", "ali\u200bce"),
        *("alice\u3164", "Platform", "p1atform", "retention", "loopback", "command line"),
        *("token:ops", "token\uff1aops", "token\u02d0ops", "", "..", "=1+1", "a/b", "a" * 65),
    ],
    ids=ascii,
)
def test_a_name_cannot_pass_for_another(name):
    with pytest.raises((ConflictError, InputError)):
        names.new_name(name, ["alice", *names.RESERVED])


def test_names_in_any_script_can_live_together():
    taken = []
    for name in ("ali", "all", "mod1", "mod2", "Zoë", "a.b@x.example", "Жук", "モデル", "किताब"):
        taken.append(names.new_name(name, taken))
    assert len(set(map(names.folded, taken))) == len(taken)


@given(st.text(max_size=8) | st.text(st.characters(categories=["L"]), max_size=8))
def test_a_name_that_is_accepted_can_log_in_and_is_then_taken(name):
    try:
        stored = names.new_name(name, [])
    except InputError:
        assert names.folded(name) == ""
    else:
        assert names.folded(name) == names.folded(stored) != ""
        with pytest.raises((ConflictError, InputError)):
            names.new_name(name.casefold(), [stored])


@pytest.mark.parametrize("password", ["short words", "a" * 20, "annannannann1", "ab cde" * 200])
def test_a_weak_password_is_refused(password):
    with pytest.raises(InputError, match=r"^password: "):
        passwords.hash_new(password, "ann")


def test_a_password_is_argon2id_and_a_weaker_hash_is_replaced():
    weak = argon2.PasswordHasher.from_parameters(argon2.profiles.CHEAPEST).hash("café au lait")
    assert passwords.verified(weak, "cafe\u0301 au lait").startswith("$argon2id$v=19$m=65536,t=3")


def test_a_refusal_does_not_tell_whether_the_account_exists(store, monkeypatch):
    account(store, "gone")
    people.change(store, "root", "gone", DISABLE)
    people.invite(store, "root", "new", "moderator")
    monkeypatch.setattr(passwords, "_HASHER", hasher := mock.Mock(wraps=passwords._HASHER))
    seen = set()
    for number, name in enumerate(("ann", "nobody", "gone", "new", "\x00")):
        hasher.reset_mock()
        refusals = [guess(store, name, str(number)) for _ in range(6)]
        seen.add((str(refusals[0]), *map(type, refusals), len(hasher.method_calls)))
    assert len(seen) == 1


def test_a_session_ends_when_idle_and_when_old(store, skip_ahead):
    idle, busy = log_in(store).session, log_in(store, "ANN").session
    step = sessions.IDLE_SECONDS - 1
    for number in range(sessions.LIFE_SECONDS // step):
        skip_ahead(step)
        assert sessions.resume(store, busy).name == "ann"
        assert number == 0 or sessions.resume(store, idle) is None
    skip_ahead(step)
    assert sessions.resume(store, busy) is None


def test_one_address_cannot_lock_an_account_for_another(store, skip_ahead):
    for _ in range(60):
        guess(store)
        skip_ahead(10)
    assert isinstance(guess(store) and guess(store), ThrottledError)
    assert log_in(store, address="192.0.2.2").account.name == "ann"


def test_many_addresses_lock_an_account_briefly_and_not_for_its_own_device(store, skip_ahead):
    device, foreign = log_in(store).device, log_in(store, "root").device
    for number in range(throttle.ACCOUNT.burst):
        assert isinstance(guess(store, address=str(number)), UnauthorizedError)
    with pytest.raises(ThrottledError):
        log_in(store, device=foreign)
    assert log_in(store, device=device)
    skip_ahead(throttle.ACCOUNT.seconds + 1)
    assert log_in(store)


def test_one_address_cannot_try_every_name(store, skip_ahead):
    for number in range(throttle.ADDRESS.burst - 1):
        guess(store, f"name{number}")
    assert log_in(store)
    assert isinstance(guess(store, "one-more"), UnauthorizedError)
    assert isinstance(guess(store, "too-many"), ThrottledError)


def test_a_login_loses_to_a_reset_that_overtakes_it(store, monkeypatch):
    def overtaken(stored, password):
        people.reset(store, "root", "ann")
        return stored

    monkeypatch.setattr(passwords, "verified", overtaken)
    with pytest.raises(UnauthorizedError):
        log_in(store)


def test_of_racing_uses_of_the_first_links_one_wins(database, cheap_hashes):
    keys = [links.for_first_admin(database).key for _ in range(2)]
    won = winners(lambda n: links.redeem(database, keys[n % 2], f"admin{n}", PASSWORD), range(6))
    assert [login.account for login in won] == people.everyone(database)
    assert [login.account.role for login in won] == ["admin"]
    assert links.for_first_admin(database) is None
    people.reset(database, COMMAND_LINE, won[0].account.name)
    assert not winners(lambda key: links.redeem(database, key, "eve", PASSWORD), keys)


def test_a_reset_shuts_the_account_until_its_link_is_used_once_and_in_time(store, skip_ahead):
    session, late = log_in(store).session, people.reset(store, "root", "ann")
    assert sessions.resume(store, session) is None
    with pytest.raises(UnauthorizedError):
        log_in(store)
    skip_ahead(links.LIFE_SECONDS + 1)
    with pytest.raises(ForbiddenError):
        links.redeem(store, late.key, None, PASSWORD)
    key = people.reset(store, "root", "ann").key
    won = winners(lambda name: links.redeem(store, key, name, PASSWORD), ["root", "eve", None])
    assert [(login.account.name, login.account.role) for login in won] == [("ann", "moderator")]


def test_there_is_always_an_admin_who_can_log_in(store):
    people.invite(store, "root", "invited", "admin")
    for change in (DISABLE, DEMOTE):
        with pytest.raises(ConflictError, match="last admin"):
            people.change(store, COMMAND_LINE, "root", change)
    with pytest.raises(ConflictError, match="last admin"):
        people.reset(store, "root", "root")
    people.change(store, "root", "ann", AccountChange(role="admin"))
    assert len(winners(lambda name: people.change(store, name, name, DEMOTE), ["root", "ann"])) == 1


@pytest.mark.parametrize(("change", "left"), [(DISABLE, {"ops"}), (DEMOTE, {"ops", "feed"})])
def test_an_admin_who_leaves_keeps_no_way_back_in(store, change, left):
    account(store, "bob", "admin")
    for who, name, scope in [
        (COMMAND_LINE, "ops", "admin"),
        ("bob", "feed", "score"),
        ("bob", "own", "admin"),
        ("token:own", "heir", "admin"),
    ]:
        tokens.create(store, who, NewToken(name, frozenset({scope})))
    session = log_in(store, "bob").session
    held = [people.reset(store, "bob", "ann"), people.invite(store, "token:heir", "spare", "admin")]
    people.change(store, "root", "bob", change)
    assert {token.name for token in tokens.valid(store).tokens.values()} == left
    assert not winners(lambda link: links.redeem(store, link.key, None, PASSWORD), held)
    late = NewToken("late", frozenset({"admin"}))
    assert not winners(lambda who: tokens.create(store, who, late), ["bob", "token:own"])
    people.change(store, "root", "bob", AccountChange(is_disabled=False))
    resumed = sessions.resume(store, session)
    assert resumed is None if change is DISABLE else resumed.role == "moderator"


def test_every_change_is_in_the_audit_log_and_no_secret_is_in_the_database(store):
    used, unused = (people.invite(store, "root", name, "moderator") for name in ("bob", "cy"))
    links.redeem(store, used.key, None, PASSWORD)
    login = logins.change_password(store, "bob", PASSWORD, "seven quiet lanterns")
    sessions.end(store, log_in(store).session)
    guess(store, name="typed-a-password-here")
    issued = tokens.create(store, "root", NewToken("feed", frozenset({"score"})))
    tokens.revoke(store, "root", "feed")
    people.reset(store, "root", "ann")
    people.change(store, "root", "ann", AccountChange(role="admin", is_disabled=True))
    entries = reversed(audit.entries(store, audit.AuditFilter(limit=11)))
    assert [f"{entry.who} {entry.action}" for entry in entries] == [
        *["root add_account"] * 2,
        *["bob set_password"] * 2,
        *("ann log_in", "ann log_out", "root add_token", "root revoke_token"),
        *("root reset_password", "root set_role", "root disable_account"),
    ]
    with store.reading() as connection:
        dump = str(
            [connection.execute(sql.select(table)).all() for table in metadata.sorted_tables]
        )
    secrets = (PASSWORD, unused.key, login.session, login.device, issued.secret, "typed-a-password")
    assert [secret for secret in secrets if secret in dump] == []
