import threading
from contextlib import closing

import psycopg
import pytest
import sqlalchemy as sql

from assay import AssayError, Item, Scorer
from assay.limits import BATCH_ITEMS
from assay_store import chores, decisions, lessons
from assay_store.bundles import following, lineup, registry
from assay_store.bundles.overview import overview
from assay_store.bundles.tables import chunks
from assay_store.dashboard.trends import trends
from assay_store.database import Database
from assay_store.errors import StoreError
from assay_store.live import LiveScorer
from tests.bundles import model_of, write_bundle
from tests.cases import ANN, CLAIM, stored
from tests.learning.commands import output_of
from tests.programs import wait_until
from tests.samples import HARMLESS

ITEMS = [Item(text=text) for text in (CLAIM, *HARMLESS)]


@pytest.fixture
def errors(monkeypatch):
    """Not caplog: a test of the command may have stopped these loggers from propagating."""
    lines = []
    for module in chores, following:
        monkeypatch.setattr(module.log, "error", lambda form, *parts: lines.append(form % parts))
    return lines


def promoted(database, folder):
    return lineup.promote(database, "ann", registry.register(database, "ann", folder).model).live


def in_shadow(database, folder):
    lineup.set_shadow(database, "ann", registry.register(database, "ann", folder).model)


def failures(database):
    return overview(database).processes[0].status.failures


def test_every_process_follows_a_promotion_and_keeps_its_evidence(database, small, second):
    decisions.decide(database, ANN, stored(database), "satire")
    with LiveScorer(small, database) as one, LiveScorer(small, database) as other:
        model = promoted(database, second)
        wait_until(lambda: [p.status.serving for p in overview(database).processes] == [model] * 2)
        for live in one, other:
            verdict = live.score(ITEMS)[0]
            assert (verdict.model, verdict.reasons[0].type) == (model, "moderator")
        lineup.roll_back(database, "ann", model)
        wait_until(lambda: one.current.model == other.current.model == small.model)
    assert overview(database).processes == []


def test_after_a_restart_the_first_verdict_is_the_promoted_bundles_with_the_same_options(
    sqlite, first, second
):
    promoted(sqlite, second)
    with LiveScorer(Scorer.load(first, "cpu", false_alarms=0.001), sqlite) as live:
        assert live.score(ITEMS)[0].model.startswith("second-")
        assert live.current.manifest.policy("post").thresholds.flagged == 0.9
        assert live.current.placement == ("cpu", "as asked")


def test_a_bundle_that_does_not_load_leaves_the_old_one_serving(
    sqlite, first, second, tmp_path, errors
):
    started = Scorer.load(first, "cpu", false_alarms=0.1)
    promoted(sqlite, second)
    with LiveScorer(started, sqlite) as live:
        broken = promoted(sqlite, write_bundle(tmp_path, "bare", budgets=False))
        assert "no other budget" in wait_until(lambda: failures(sqlite))[broken]
        assert live.score(ITEMS)[0].model.startswith("second-")
    assert len(errors) == 1
    with LiveScorer(started, sqlite) as restarted:
        assert restarted.current.model.startswith("second-")


def test_a_damaged_copy_is_not_served_and_is_tried_again(
    sqlite, small, second, monkeypatch, errors
):
    monkeypatch.setattr(following, "_SECONDS_BETWEEN_TRIES", 0)
    model, start = promoted(sqlite, second), chunks.c.part == 0
    with sqlite.writing() as connection:
        sound = connection.scalar(sql.select(chunks.c.data).where(start))
        connection.execute(sql.update(chunks).where(start).values(data=sound[::-1]))
    with LiveScorer(small, sqlite) as live:
        wait_until(lambda: overview(sqlite).processes)
        assert "does not match its hash" in failures(sqlite)[model]
        assert live.current.model == small.model
        with sqlite.writing() as connection:
            connection.execute(sql.update(chunks).where(start).values(data=sound))
        wait_until(lambda: live.current.model == model)
    assert len(errors) == 1


@pytest.mark.parametrize("failure", [StoreError("it is down"), ValueError(CLAIM)])
def test_a_failure_is_logged_once_without_text_and_is_outlived(
    sqlite, small, monkeypatch, errors, failure
):
    tries = []

    def fail(*_):
        tries.append(1)
        raise failure

    with LiveScorer(small, sqlite) as live:
        with monkeypatch.context() as patch:
            patch.setattr(lessons, "refreshed", fail)
            wait_until(lambda: len(tries) > 3)
            assert not live.is_following
        decisions.decide(sqlite, ANN, stored(sqlite), "satire")
        wait_until(lambda: live.is_following and live.score(ITEMS)[0].label == "clear")
    [line] = errors
    assert "garlic" not in line


def test_scoring_goes_on_while_the_database_is_down_and_its_counts_are_kept(
    postgres, small, errors
):
    server, _, name = (url := postgres.new_database()).rpartition("/")
    with (
        psycopg.connect(f"{server}/postgres", autocommit=True) as admin,
        closing(Database.open(url)) as database,
        LiveScorer(small, database) as live,
    ):
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        ending = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s"
        admin.execute(ending, [name])
        wait_until(lambda: not live.is_following)
        assert live.score(ITEMS) == small.score(ITEMS)
        with pytest.raises(StoreError):
            live.save_counts()
        admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        wait_until(lambda: live.is_following)
        live.save_counts()
        assert trends(database, "day").total.scored == len(ITEMS)
    assert len(errors) == 1


def test_the_command_waits_for_the_processes_and_fails_if_one_cannot_load(
    sqlite, first, second, tmp_path, errors
):
    bare = registry.register(sqlite, "ann", write_bundle(tmp_path, "bare", budgets=False)).model
    with LiveScorer(Scorer.load(first, "cpu", false_alarms=0.1), sqlite) as live:
        model = output_of("models", "register", second).strip()
        assert f"In shadow: {model}" in output_of("models", "shadow", model)
        assert "serves second-" in output_of("models", "promote", model)
        with pytest.raises(AssayError, match="not every process"):
            output_of("models", "promote", bare)
        output_of("models", "rollback", "--all")
        assert live.current.model.startswith("first-")


def test_a_shadow_is_measured_and_changes_no_verdict(database, small, contrary):
    in_shadow(database, contrary)
    decisions.decide(database, ANN, stored(database, HARMLESS[0]), "misinformation")
    unruled = [item for item in ITEMS if item.text != HARMLESS[0]]
    own, other = small.score(unruled), Scorer.load(contrary, "cpu").score(unruled)
    with LiveScorer(small, database) as live:
        for _ in range(2):
            assert live.score(ITEMS) == live.current.score(ITEMS)

        def measured():
            live.save_counts()
            return [s for s in overview(database).bundles[0].shadow if s.items == 2 * len(unruled)]

        [found] = wait_until(measured)
    assert (found.against, found.agreement, found.dropped) == (small.model, 0, 0)
    assert found.flag_rate == sum(v.label == "flagged" for v in other) / len(unruled)
    assert found.only_live_flags == 2 * sum(v.label == "flagged" for v in own) > 0
    gaps = [new.score - old.score for old, new in zip(own, other, strict=True)]
    assert found.mean_difference == pytest.approx(sum(gaps) / len(gaps))
    assert trends(database, "day").total.models == [small.model]


def test_a_shadow_that_is_stuck_or_fails_holds_nothing_up(sqlite, small, second, monkeypatch):
    in_shadow(sqlite, second)
    release, score = threading.Event(), Scorer.score

    def stuck(scorer, items, **options):
        if scorer.model == model_of(second):
            release.wait()
            raise ValueError
        return score(scorer, items, **options)

    with LiveScorer(small, sqlite) as live:
        monkeypatch.setattr(Scorer, "score", stuck)
        assert len(live.score(ITEMS[:1] * (BATCH_ITEMS + 500))) == BATCH_ITEMS + 500
        release.set()

        def has_failed():
            live.save_counts()
            return overview(sqlite).bundles[0].shadow[0].failed == BATCH_ITEMS

        wait_until(has_failed)
    assert overview(sqlite).bundles[0].shadow[0].dropped == 500
