import msgspec
import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from assay import Item
from assay.errors import InputError
from assay.features.tokens import Tokens
from assay.graphs import TransformerGraph
from assay.passages import padded
from assay_training.checkpoints import load
from assay_training.models import fine_tuning
from assay_training.models.base import Job
from assay_training.models.distillation import Student, without_repeats
from assay_training.models.pruning import pruned
from assay_training.recipe_files import load_recipe
from tests.samples import labelled_rows

START, END = 1, 2


@pytest.fixture(scope="module")
def model(recipe_file):
    model = load_recipe(str(recipe_file)).members["encoder"].model
    student = Student(layers=1, units=8, passages=600, epochs=2, learning_rate=3e-3)
    return msgspec.structs.replace(model, student=student)


@pytest.fixture(scope="module")
def lessons(model, tmp_path_factory):
    model.write_assets(folder := tmp_path_factory.mktemp("assets"))
    extract, rows = Tokens(max_tokens=24).extractor(folder), labelled_rows(500)
    items = [Item(text=row["text"]) for row in rows]
    labels = np.array([row["label"] == "fake" for row in rows[:400]], np.intp)
    return extract(items[:400]), labels, extract(items[400:]).tensors


def fit(model, lessons, folder, progress=lambda done, total: None):
    prepared, labels, _ = lessons
    job = Job(np.arange(400), labels, np.ones(400), 0, folder / "fit.checkpoint", progress)
    return model.fit(prepared, job)


@pytest.fixture(scope="module")
def taught(model, lessons, tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    return fit(model, lessons, folder), load(folder / "fit.teacher")


def test_a_student_is_smaller_and_says_of_unseen_posts_what_its_teacher_says(taught, lessons):
    student, teacher = taught
    assert [layer.output.dense.in_features for layer in student.module.body.encoder.layer] == [8]
    theirs, own = fine_tuning.predict(teacher, lessons[2]), student.predict(lessons[2])
    assert np.abs(own - theirs).mean() < 0.25 * theirs.std()


def test_a_students_graph_is_the_student(taught, lessons, tmp_path):
    taught[0].write_graphs(tmp_path)
    found = TransformerGraph(tmp_path, "float")(lessons[2])
    assert found == pytest.approx(taught[0].predict(lessons[2]), abs=1e-4)


def test_a_student_resumes_without_training_its_teacher_again(
    model, lessons, taught, tmp_path, monkeypatch
):
    monkeypatch.setattr(fine_tuning, "CHECKPOINT_SECONDS", 0)

    def interrupt(done, total):
        if (tmp_path / "fit.teacher").exists() and done == 30:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(model, lessons, tmp_path, interrupt)
    steps = []
    resumed = fit(model, lessons, tmp_path, lambda done, total: steps.append(done))
    assert steps == list(range(31, 39))
    assert resumed.predict(lessons[2]) == pytest.approx(taught[0].predict(lessons[2]), abs=1e-5)


def test_pruning_takes_the_idle_units_first(lessons, taught):
    whole = pruned(taught[1].body, 99, 10_000, lessons[2])
    with torch.no_grad():
        for layer in whole.encoder.layer:
            layer.output.dense.weight[:, ::2] = 0
        half = pruned(whole, 99, whole.config.intermediate_size // 2, lessons[2])
    for before, after in zip(whole.encoder.layer, half.encoder.layer, strict=True):
        kept, busy = after.intermediate.dense.bias, before.intermediate.dense.bias[1::2]
        assert sorted(kept.tolist()) == sorted(busy.tolist())


def test_a_model_that_cannot_be_pruned_is_refused():
    config = transformers.DistilBertConfig(vocab_size=9, dim=4, hidden_dim=4, n_heads=1, n_layers=1)
    with pytest.raises(InputError, match="This is a distilbert: choose another `pretrained`"):
        Student(layers=1, units=2).check(transformers.DistilBertModel(config))


@given(st.lists(st.lists(st.integers(3, 9), max_size=12), min_size=1, max_size=5), st.data())
def test_a_repeated_passage_becomes_another_whole_passage(words, data):
    rows = [[START, *row, END] for row in words]
    drawn = data.draw(st.lists(st.integers(0, len(rows) - 1), min_size=1, max_size=12))
    made = without_repeats(padded(rows), np.array(drawn), np.random.default_rng(0))
    assert len(made["input_ids"]) == len(drawn)
    for at, (ids, mask) in enumerate(zip(made["input_ids"], made["attention_mask"], strict=True)):
        row = ids[mask == 1].tolist()
        assert len(row) <= max(map(len, rows))
        assert (row[0], row[-1], row.count(START), row.count(END)) == (START, END, 1, 1)
        if drawn[at] not in drawn[:at]:
            assert row == rows[drawn[at]]
