import json

import pytest

from assay import Item
from assay_store import decisions, intake, labelled
from assay_store.bundles import comparing, registry
from assay_store.bundles.overview import overview
from assay_store.errors import ConflictError
from assay_store.live import LiveScorer
from tests.bundles import model_of
from tests.cases import ANN, sighting
from tests.learning.commands import output_of
from tests.samples import labelled_rows


def decide(database, count):
    """The held-out texts, each with whether it was confirmed."""
    rows = labelled_rows(count, authors=False)
    cases = intake.store(database, [sighting(row["text"]) for row in rows])
    decisions.decide_all(database, ANN, cases[::2], "misinformation")
    decisions.decide_all(database, ANN, cases[1::2], "not_misinformation")
    pairs = zip(rows, cases, strict=True)
    return {r["text"]: r["label"] == "fake" for r, c in pairs if labelled.split_of(c) == "test"}


def test_the_models_alone_are_compared_on_the_held_out_cases(database, small, contrary):
    held, model = decide(database, 300), registry.register(database, "ann", contrary).model
    with LiveScorer(small, database) as live:
        assert live.comparer.start("ann", model, live.current).state == "running"
        with pytest.raises(ConflictError):
            live.comparer.start("ann", model, live.current)
        live.comparer.wait(60)
    found = overview(database).bundles[0].comparison.findings
    fakes = small.score(Item(text=text) for text, is_fake in held.items() if is_fake)
    assert (found.confirmed, found.rejected) == (len(fakes), len(held) - len(fakes))
    # With the evidence, every confirmed case would be flagged.
    flagged = sum(verdict.label == "flagged" for verdict in fakes) / len(fakes)
    assert found.figures["fake_flagged"].live == flagged < 1
    auc = found.figures["auc"]
    assert auc.candidate == pytest.approx(1 - auc.live)
    assert auc.difference.low < auc.candidate - auc.live < auc.difference.high < 0
    assert "worse" in found.statement


@pytest.mark.parametrize("count", [0, 40])
def test_with_too_few_cases_it_says_so_and_gives_no_difference(sqlite, small, second, count):
    decide(sqlite, count)
    begun = comparing.begin(sqlite, "ann", registry.register(sqlite, "ann", second).model, small)
    found = comparing.run(sqlite, begun, small, lambda scorer, items: scorer.score(items)).findings
    assert not found.is_enough
    assert found.statement.startswith("Too few")
    assert {figure.difference for figure in found.figures.values()} == {None}


def test_a_comparison_whose_process_died_does_not_run_for_ever(sqlite, small, second, monkeypatch):
    comparing.begin(sqlite, "ann", registry.register(sqlite, "ann", second).model, small)
    monkeypatch.setattr(comparing, "_SILENT_SECONDS", 0)
    assert overview(sqlite).bundles[0].comparison.state == "failed"


def test_the_command_compares_with_the_promoted_bundle(sqlite, first, second):
    decide(sqlite, 300)
    assert output_of("models", "register", second).strip() == model_of(second)
    registry.register(sqlite, "ann", first)
    assert "No server" in output_of("models", "promote", model_of(first))
    assert "within noise" in output_of("models", "compare", model_of(second))
    listed = json.loads(output_of("models", "list", "--format", "json"))
    assert listed["bundles"][1]["comparison"]["against"] == model_of(first)
    assert "within noise" in output_of("models", "list")
