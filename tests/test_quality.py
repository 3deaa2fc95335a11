"""Floors on real data, a little under the figures in the manual."""

import json

import pytest

from assay_training.data import read_labelled
from assay_training.evaluation import evaluate
from tests.programs import assay


def figures(scorer, path):
    return evaluate(scorer, [row for row in read_labelled([path])[path] if row.split == "test"])


@pytest.mark.parametrize(
    "name", ["everyday_posts", "topical_posts", "health_headlines", "mainstream_articles"]
)
def test_the_shipped_bundle_is_quiet_on_ordinary_text(scorer, data, name):
    assert figures(scorer, data / f"ordinary/{name}.jsonl.gz")["real_flagged"] <= 0.03


def test_the_shipped_bundle_flags_most_of_constraints_fakes(scorer, data):
    found = figures(scorer, data / "posts/constraint_test.jsonl.gz")
    assert found["fake_flagged"] >= 0.75
    assert found["real_flagged"] <= 0.05


def test_the_gated_recipe_learns_real_posts_with_the_real_encoder(data, tmp_path):
    """With one short epoch, to keep CI quick. `make bench` trains it in full."""
    from assay_training.recipe import BUILT_IN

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
