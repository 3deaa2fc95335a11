"""The shipped bundle on the test rows, held to floors a little under its card's figures."""

import json

import pytest

from assay.bundle import CARD_FILE, DEFAULT_BUNDLE
from assay_training.audit import accuracy, fairness
from assay_training.audit.edits import edits
from assay_training.audit.faithfulness import faithfulness
from assay_training.audit.outcomes import Outcomes, read_split
from tests.programs import assay


@pytest.fixture(scope="module")
def found(scorer, data):
    return Outcomes.of(scorer, read_split("test"))


def values(table):
    return {
        name: {column: getattr(cell, "value", cell) for column, cell in row.items()}
        for name, row in table.rows.items()
    }


@pytest.mark.parametrize(
    ("name", "most"),
    [
        ("everyday_posts", 0.01),
        ("topical_posts", 0.01),
        ("health_headlines", 0.01),
        ("web_pages", 0.015),  # Three of 213 pages. The aim is 0.01.
        ("mainstream_articles", 0.02),
    ],
)
def test_it_is_quiet_on_ordinary_text_without_hiding(found, name, most):
    row = values(accuracy.ordinary(found, None))[name]
    assert row["flagged"] <= most
    assert row["uncertain"] <= 0.1
    assert row["unscored"] <= 0.05


@pytest.mark.parametrize(
    ("name", "least_auc", "least_fakes", "most_real"),
    [
        ("constraint", 0.97, 0.8, 0.03),
        ("monkeypox", 0.88, 0.48, 0.04),
        # The aims are 0.95, 0.6 and 0.03 for these, and an AUC of 0.8 for eudisinfo.
        ("pooled articles", 0.905, 0.55, 0.05),
        ("eudisinfo", 0.7, 0.14, 0.11),
    ],
)
def test_it_tells_fake_from_real(found, name, least_auc, least_fakes, most_real):
    row = values(accuracy.labelled(found, None))[name]
    assert row["AUC"] >= least_auc
    assert row["fakes flagged"] >= least_fakes
    assert row["real flagged"] <= most_real


def test_it_is_calibrated(found):
    rows = values(accuracy.calibration(found, None))
    assert rows["posts"]["error"] <= 0.02
    assert rows["articles"]["error"] <= 0.062  # The aim is 0.05.


def test_its_labels_survive_edits(scorer, found):
    for name, row in values(edits(scorer, found)).items():
        assert row["flagged stay flagged"] >= 0.95, name
        assert row["clear stay unflagged"] >= 0.99, name


def test_no_kind_of_account_is_flagged_more_than_its_text_is(scorer, found):
    for name, row in values(fairness.accounts(scorer, found)).items():
        assert row["flagged"] <= row["flagged by text alone"], name


def test_its_explanations_are_faithful(scorer, found):
    for name, row in values(faithfulness(scorer, found)).items():
        assert row["rows"] >= 100, name
        assert row["marked lower it more"] >= 0.95, name


def test_its_card_has_the_figures_of_this_very_model(scorer):
    card = (DEFAULT_BUNDLE / CARD_FILE).read_text(encoding="utf-8")
    assert f"## Figures on `test` rows\n\nMeasured by `assay audit`, for {scorer.model}." in card


def test_the_gated_recipe_learns_real_posts_with_the_real_encoder(data, tmp_path):
    """With one short epoch, to keep CI quick. `make bench` trains it in full."""
    from assay_training.recipe_files import BUILT_IN

    text = (BUILT_IN / "gated.toml").read_text()
    assert "epochs = 3" in text
    text = text.replace("scored_folds = 2", "scored_folds = 1\nrefit = false")
    (tmp_path / "short.toml").write_text(
        text.replace("epochs = 3", "epochs = 1\nepoch_items = 2000")
    )
    train, val, test = (data / f"posts/constraint_{n}.jsonl.gz" for n in ("train", "val", "test"))
    options = ["--data", train, "--val", val, "--test", test, "--out", tmp_path / "model"]
    trained = assay("train", tmp_path / "short.toml", *options)
    assert trained.returncode == 0, trained.stderr
    found = json.loads(assay("evaluate", test, "--model", options[-1], "--format", "json").stdout)
    assert found["accuracy"] >= 0.965
    assert found["experts"]["encoder"]["ran_on"] <= 0.1
