import csv
import json
import random

import pytest

from tests.programs import assay
from tests.samples import labelled_rows, write_rows


@pytest.fixture
def numbered(tmp_path):
    """As a spreadsheet saves it, with 0 for fake, and a word that only the real rows have."""
    with (tmp_path / "news.csv").open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerow(["Story", "Label"])
        for row in labelled_rows(200):
            is_real = row["label"] == "real"
            writer.writerow([row["text"] + " (Newswire)" * is_real, int(is_real)])
    return tmp_path / "news.csv"


def test_a_table_trains_and_is_evaluated_once_its_labels_are_explained(numbered, tmp_path):
    reading = ["--column", "text=Story"]
    command = ["train", "legitimacy", "--data", numbered, "--out", tmp_path / "model", *reading]
    refused = assay(*command)
    assert refused.returncode == 1
    assert "--fake" in refused.stderr
    trained = assay(*command, "--fake", "0", "--set", "name=mine")
    assert "a single word gives the label away: 'newswire'" in trained.stderr
    options = ["--model", tmp_path / "model", "--format", "json", "--fake", "0", *reading]
    found = json.loads(assay("evaluate", numbered, *options).stdout)
    assert (found["model"][:5], found["fake_rows"], found["accuracy"]) == ("mine-", 100, 1.0)


def test_cross_validation_scores_each_row_once_with_a_model_that_never_saw_it(tmp_path):
    """Half the rows can only be memorised, so an honest figure stops near three quarters."""
    rng = random.Random(0)
    rows = labelled_rows(400, authors=False)
    for row in rows[200:]:
        row["text"] = " ".join(f"w{rng.randbytes(4).hex()}" for _ in range(5))
    path = write_rows(tmp_path / "posts.jsonl", [*rows, rows[0], rows[1] | {"label": ""}])
    (tmp_path / "recipe.toml").write_text("""
        name = "linear"
        languages = []
        folds = 2
        combiner = { type = "vote" }
        members.ngram.features = { type = "ngrams", bits = 16 }
        members.ngram.model = { type = "linear_svm" }
    """)
    options = ["--data", path, "--folds", 3, 5, "--format", "json"]
    found = json.loads(assay("cross-validate", "recipe.toml", *options, cwd=tmp_path).stdout)
    assert [(one["folds"], one["rows"]) for one in found] == [(3, 400), (5, 400)]
    assert all(0.62 < one["accuracy"] < 0.8 for one in found)
