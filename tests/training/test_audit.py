import gzip
import json
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from assay.figures import auc, calibration_error
from assay.intervals import rate, resampled
from tests.programs import assay, json_lines
from tests.samples import labelled_rows

RECIPE = """
name = "small"
folds = 2
data = ["posts/*.jsonl.gz", "articles/*.jsonl.gz", "ordinary/*.jsonl.gz"]
combiner = { type = "gate" }
members.ngram = { features = { type = "ngrams", bits = 14 }, model = { type = "linear_svm" } }
"""


@given(st.integers(0, 50), st.integers(1, 2_000))
def test_a_share_has_wilsons_interval(hits, misses):
    found = rate(np.arange(hits + misses) < hits)
    expected = binomtest(hits, hits + misses).proportion_ci(method="wilson")
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-4)


def test_an_interval_for_auc_is_as_wide_as_new_samples_vary():
    labels = np.arange(400) % 2
    samples = np.random.default_rng(0).normal(labels, size=(300, 400))
    found = resampled(auc, samples[0], labels)
    spread = np.std([auc(scores, labels) for scores in samples])
    assert found.high - found.low == pytest.approx(2 * 1.96 * spread, rel=0.2)


def test_errors_of_calibration_in_different_bins_do_not_cancel():
    scores, labels = np.array([0.25, 0.25, 0.75, 0.75, 1.0]), np.array([0, 0, 1, 1, 1])
    assert calibration_error(scores, labels) == pytest.approx(0.2)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """A data folder whose `monkeypox` set has words of its own, which nothing else teaches."""
    folder = tmp_path_factory.mktemp("audit")
    own_words = {
        "fake": "the people in this city are angry",
        "real": "the people in this city sing",
    }
    files = {
        "posts/constraint_all": labelled_rows(600),
        "posts/monkeypox": [
            row | {"text": f"{own_words[row['label']]} {row['id']}"} for row in labelled_rows(150)
        ],
        "articles/recovery": [
            row | {"kind": "article", "group": f"site{int(row['id']) % 4}.example"}
            for row in labelled_rows(300, seed=1)
        ],
        "ordinary/everyday_posts": labelled_rows(300, seed=2)[1::2],
    }
    for name, rows in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        split = [row | {"split": ("train", "dev", "test")[n % 3]} for n, row in enumerate(rows)]
        lines = "\n".join(map(json.dumps, split))
        (folder / f"{name}.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    (folder / "small.toml").write_text(RECIPE)
    (folder / "small.card.md").write_text("Made for a test.")

    def run(*args):
        return assay(*args, cwd=folder, env=os.environ | {"ASSAY_DATA": str(folder)})

    trained = run("train", "small.toml", "--out", "model")
    assert trained.returncode == 0, trained.stderr
    run.card = folder / "model/MODEL_CARD.md"
    return run


def test_an_audit_reports_on_one_split_and_leaves_a_whole_set_out(run):
    options = ["--model", "model", "--recipe", "small.toml", "--split", "test", "--format", "json"]
    result = run("audit", *options, "--leave-out", "monkeypox")
    assert result.returncode == 0, result.stderr
    tables = {table["title"]: table["rows"] for table in json.loads(result.stdout)["tables"]}

    verdicts = json_lines(run("score", "posts/constraint_all.jsonl.gz", "--model", "model").stdout)
    fakes = [verdict["label"] == "flagged" for verdict in verdicts[2::6]]
    constraint = tables["Labelled sets"]["constraint"]
    assert (constraint["rows"], constraint["fakes flagged"]["value"]) == (200, np.mean(fakes))
    assert tables["Ordinary content"]["everyday_posts"]["rows"] == 50
    assert tables["Outlets"]["site0.example (fake)"]["rows"] == 25
    seen, unseen = tables["Labelled sets"]["monkeypox"], tables["Sets left out"]["monkeypox"]
    for column in ("fakes flagged", "baseline fakes flagged"):
        assert seen[column]["value"] > 0.5 > unseen[column]["value"]
    # This recipe keeps case, so the audit must find it brittle.
    assert tables["Edits"]["upper case"]["flagged stay flagged"]["value"] < 0.9


def test_the_card_gets_the_latest_report_once(run):
    for split in ("dev", "test"):
        options = ["--model", "model", "--recipe", "small.toml", "--split", split]
        printed = run("audit", *options, "--card").stdout
    card = run.card.read_text(encoding="utf-8")
    assert card.endswith(printed)
    assert (card.count("## Figures on"), card.count("Made for a test.")) == (1, 1)


def test_a_set_that_is_not_in_the_recipe_is_named_before_any_work(run):
    result = run("audit", "--model", "model", "--recipe", "small.toml", "--leave-out", "mpox")
    assert "no set 'mpox' to leave out. Name one of: constraint_all, monkeypox" in result.stderr
