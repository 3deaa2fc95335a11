import csv
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assay import AssayError, Author
from assay.bundle import read_manifest
from assay.formats.decoding import decode
from assay_cli.decisions import _write_whole
from assay_store import audit, decisions, erasure, intake, labelled, labelled_files
from assay_training.data import read_labelled
from tests.cases import ADMIN, ANN, distinct_text, sighting, stored
from tests.learning.commands import output_of
from tests.programs import json_lines
from tests.samples import labelled_rows


def exported(database, file_format="jsonl", split=None):
    return b"".join(labelled_files.export(database, "ann", file_format, split))


def rows(database, split=None):
    return [json.loads(line) for line in exported(database, split=split).splitlines()]


def decided(database, outcome, *args, **options):
    case = stored(database, *args, **options)
    return decisions.decide(database, ANN, case, outcome)


def test_only_standing_rulings_on_real_texts_that_are_not_erased_are_exported(database):
    for number, outcome in enumerate(
        ("misinformation", "not_misinformation", "satire", "escalate")
    ):
        decided(database, outcome, distinct_text(number))
    stored(database, distinct_text(4))
    decisions.undo(database, ANN, decided(database, "misinformation", distinct_text(5)).batch)
    decided(database, "misinformation", distinct_text(6), key="item:gone")
    erasure.delete_posts(database, ["item:gone"])
    decided(database, "misinformation", distinct_text(7), source="example")
    old = decided(database, "misinformation", distinct_text(8))
    decisions.decide(database, ADMIN, old.case_id, "not_misinformation", replaces=old.id)
    stored(database, distinct_text(0).upper())

    assert sorted((r["text"], r["label"], r["label_original"]) for r in rows(database)) == [
        (distinct_text(0), "fake", "misinformation"),
        (distinct_text(1), "real", "not_misinformation"),
        (distinct_text(2), None, "satire"),
        (distinct_text(8), "real", "not_misinformation"),
    ]
    [entry] = audit.entries(database, audit.AuditFilter(action="export_decisions"))
    assert entry.who == "ann"


def test_of_a_report_only_the_text_is_exported_and_a_posted_copy_is_preferred(database):
    told = {"source": "report", "author": "framed", "url": "https://example.com/a"}
    alone = decided(database, "misinformation", distinct_text(1), **told)
    decided(database, "misinformation", distinct_text(2), **told)
    stored(database, distinct_text(2), author="poster")
    reported, posted = sorted(rows(database), key=lambda row: row["text"])
    assert reported.keys() == {"text", "kind", "label", "label_original", "split", "group"}
    assert reported["group"] == f"case-{alone.case_id}"
    assert posted["author"]["screen_name"] == "poster"
    assert "url" not in posted


def test_held_out_cases_never_change_sides():
    held = [case for case in range(1, 5_001) if labelled.split_of(case) == "test"]
    assert held[:6] == [2, 9, 16, 18, 37, 40]
    assert 0.18 < len(held) / 5_000 < 0.22


def test_an_export_longer_than_one_read_has_each_text_once(database):
    cases = intake.store(database, [sighting(distinct_text(n)) for n in range(230)])
    decisions.decide_all(database, ANN, cases, "misinformation")
    train, test = rows(database, "train"), rows(database, "test")
    assert sorted(row["text"] for row in train + test) == sorted(map(distinct_text, range(230)))
    assert {row["split"] for row in test} == {"test"}


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.sampled_from('=+-@\t\r\n",;| \x00\u2028é🙂ab'), max_size=12), st.integers())
def test_any_text_is_read_back_and_is_no_formula(sqlite, tmp_path, odd, number):
    text = f"{odd}{distinct_text(number)}{odd}"
    case = stored(sqlite, text, author=Author(screen_name=odd, description=odd, followers=3))
    decisions.decide_all(sqlite, ANN, [case], "misinformation")
    (lines := tmp_path / "d.jsonl").write_bytes(exported(sqlite))
    (table := tmp_path / "d.csv").write_bytes(exported(sqlite, "csv"))
    for cells in csv.reader(io.StringIO(table.read_bytes().decode("utf-8-sig"), newline="")):
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
    exact, tabled = read_labelled([lines, table]).values()
    assert [r.item for r in exact] == [r.item for part in labelled.parts(sqlite) for r in part]
    for one, other in zip(exact, tabled, strict=True):
        assert other.item.text.removeprefix("'").split() == one.item.text.split()
        assert (other.fake, other.split, other.group) == (one.fake, one.split, one.group)
        assert other.item.author.followers == 3


def test_a_failed_export_leaves_the_earlier_file(tmp_path):
    def parts():
        yield b"new"
        raise AssayError("the database is down")

    (out := tmp_path / "decisions.jsonl").write_text("old")
    with pytest.raises(AssayError):
        _write_whole(out, parts())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["decisions.jsonl", "decisions.csv"])
def test_an_export_trains_a_bundle_and_its_held_out_rows_measure_it(sqlite, tmp_path, name):
    samples = labelled_rows(300)
    authors = [decode(json.dumps(row["author"]), Author) for row in samples]
    made = [sighting(r["text"], author=a) for r, a in zip(samples, authors, strict=True)]
    cases = intake.store(sqlite, made)
    decisions.decide_all(sqlite, ANN, cases[:10], "satire")
    decisions.decide_all(sqlite, ANN, cases[::2], "misinformation")
    decisions.decide_all(sqlite, ANN, cases[1::2], "not_misinformation")
    (recipe := tmp_path / "recipe.toml").write_text(
        'name = "mine"\n[members.ngram]\nfeatures = { type = "ngrams", bits = 14 }\n'
        'model = { type = "linear_svm" }\n[combiner]\ntype = "gate"\n'
    )
    held = [row for row in json_lines(output_of("decisions", "export")) if row["split"] == "test"]
    held = [row for row in held if row["label"]]
    file, model = tmp_path / name, tmp_path / "model"
    output_of("decisions", "export", "--out", file)
    output_of("train", recipe, "--data", file, "--out", model)
    [used] = read_manifest(model).training_data
    assert used.train_rows + used.validation_rows == 290 - len(held)
    options = "--split", "test", "--model", model, "--format", "json"
    found = json.loads(output_of("evaluate", file, *options))
    assert found["rows"] == len(held)
    assert found["auc"] > 0.8
