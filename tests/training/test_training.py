import random

import msgspec
import numpy as np
import pytest

from assay import Item, Scorer
from assay.errors import InputError
from assay.features import Words
from assay.figures import auc
from assay.item import KINDS
from assay_export.writer import write_bundle
from assay_training.data import labels_of
from assay_training.members import MemberTrainer
from assay_training.models import fine_tuning
from assay_training.progress import silent
from assay_training.recipe_files import load_recipe
from assay_training.rows import read_rows
from assay_training.sources import Sources
from assay_training.splits import make_splits
from assay_training.thresholds import Allowance, FalseAlarms
from assay_training.training import train
from tests.samples import labelled_rows, write_rows

VOTE_RECIPE = """
name = "voters"
folds = 2
combiner = { type = "vote", weights = "accuracy" }

[members.words]
features = { type = "ngrams", bits = 12 }
model = { type = "linear_svm" }

[members.forest]
features = { type = "social" }
model = { type = "sklearn", estimator = "random_forest", params = { n_estimators = 9 } }

[members.linear]
features = { type = "profile" }
model = { type = "sklearn", estimator = "logistic_regression" }
"""


@pytest.fixture
def recipe(recipe_file):
    return load_recipe(str(recipe_file))


def cheap(recipe):
    members = {name: member for name, member in recipe.members.items() if not member.deferred}
    return msgspec.structs.replace(recipe, members=members)


def recipe_from(tmp_path, text):
    (tmp_path / "recipe.toml").write_text(text)
    return load_recipe(str(tmp_path / "recipe.toml"))


@pytest.mark.parametrize("name", ["default", "gated", "gated-large"])
def test_each_gated_recipe_has_the_four_experts(name):
    assert set(load_recipe(name).members) >= {"ngram", "social", "profile", "encoder"}


def test_an_interrupted_run_resumes_and_ends_as_an_unbroken_one(
    recipe, labelled_file, fitted, tmp_path, monkeypatch
):
    monkeypatch.setattr(fine_tuning, "CHECKPOINT_SECONDS", 0)

    def interrupt(task, done, total):
        if task.startswith("encoder: fitting") and done == 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(recipe, Sources([labelled_file]), tmp_path, interrupt)
    seen = []
    resumed = train(recipe, Sources([labelled_file]), tmp_path, lambda *step: seen.append(step))
    assert all(task.startswith("encoder") for task, _, _ in seen)
    assert next(done for _, done, _ in seen if done) == 21
    assert resumed.manifest == fitted.manifest


def test_saved_work_is_not_reused_for_other_data_or_another_seed(recipe, tmp_path):
    def policies(rows, seed):
        sources = Sources([write_rows(tmp_path / "posts.jsonl", rows)])
        chosen = msgspec.structs.replace(cheap(recipe), seed=seed)
        return train(chosen, sources, tmp_path / "run").manifest.experts

    first = policies(labelled_rows(120), 0)
    assert policies(labelled_rows(120, seed=1), 0) != first
    assert policies(labelled_rows(120), 1) != first
    assert policies(labelled_rows(120), 0) == first


def test_saved_scores_are_not_reused_for_another_model(recipe, labelled_file, tmp_path):
    def policies(run, **settings):
        members = {"ngram": msgspec.structs.replace(recipe.members["ngram"], **settings)}
        chosen = msgspec.structs.replace(recipe, members=members, held_out=0.2)
        return train(chosen, Sources([labelled_file]), tmp_path / run).manifest.policies

    without_refit = policies("used", refit=False)
    assert policies("used") == policies("fresh") != without_refit


def test_out_of_fold_scores_come_from_models_that_never_saw_the_row(recipe, tmp_path):
    rng = random.Random(0)
    rows = [row | {"text": f"w{rng.randbytes(20).hex()}"} for row in labelled_rows(600)]
    splits = make_splits(read_rows(Sources([write_rows(tmp_path / "noise.jsonl", rows)])), 5, 0)
    trainer = MemberTrainer("ngram", recipe.members["ngram"], splits, 0, tmp_path, silent)
    trainer.write_assets()
    member = trainer.train()
    tensors = member.spec.features.extract([row.item for row in splits.train]).tensors
    assert auc(member.model.predict(tensors), labels_of(splits.train)) > 0.99
    assert auc(member.out_of_fold, labels_of(splits.train)) < 0.6


def test_a_model_no_better_than_chance_is_an_error(recipe, labelled_file, tmp_path):
    flip = {"fake": "real", "real": "fake"}
    rows = [row | {"label": flip[row["label"]]} for row in labelled_rows(100, seed=1)]
    sources = Sources([labelled_file], [write_rows(tmp_path / "flipped.jsonl", rows)])
    with pytest.raises(InputError, match="no better than chance"):
        train(cheap(recipe), sources, tmp_path)


def test_data_without_authors_trains_the_text_experts_alone(recipe, tmp_path):
    path = write_rows(tmp_path / "posts.jsonl", labelled_rows(200, authors=False))
    assert list(train(recipe, Sources([path]), tmp_path).manifest.experts) == ["ngram", "encoder"]


def test_posts_and_articles_get_their_own_gate_and_thresholds(recipe, tmp_path):
    rows = labelled_rows(300) + [
        row | {"kind": "article"} for row in labelled_rows(300, seed=1, authors=False)
    ]
    sources = Sources([write_rows(tmp_path / "mixed.jsonl", rows)])
    policies = train(cheap(recipe), sources, tmp_path).manifest.policies
    assert policies["post"].combiner.cheap.terms["social"].weight > 0.1
    assert policies["article"].combiner.cheap.terms["social"].weight == 0
    assert policies["post"].thresholds != policies["article"].thresholds


def test_a_member_for_one_kind_never_runs_on_the_other(recipe, tmp_path):
    rows = [row | {"kind": KINDS[n // 2 % 2]} for n, row in enumerate(labelled_rows(600))]
    ngram = recipe.members["ngram"]
    words = msgspec.structs.replace(ngram, features=Words(bits=12), kinds=("article",))
    chosen = msgspec.structs.replace(recipe, members={"ngram": ngram, "words": words})
    write_bundle(
        train(chosen, Sources([write_rows(tmp_path / "a", rows)]), tmp_path), tmp_path / "b"
    )
    items = [Item(text="a secret miracle hoax", kind=kind) for kind in KINDS]
    post, article = Scorer.load(tmp_path / "b").score(items)
    assert post.experts["words"] is None
    assert article.experts["words"] > 0.8


def test_data_in_another_language_needs_a_recipe_that_names_it(recipe, tmp_path):
    texts = {"fake": "nos ocultan la cura milagrosa", "real": "el ayuntamiento publica sus cifras"}
    rows = [
        row | {"text": f"{texts[row['label']]} {row['id']}", "group": row["id"]}
        for row in labelled_rows(120)
    ]
    sources = Sources([write_rows(tmp_path / "posts.jsonl", rows)])
    with pytest.raises(InputError, match="most of the training rows are not in en"):
        train(cheap(recipe), sources, tmp_path)
    spanish = msgspec.structs.replace(cheap(recipe), languages=("es",))
    items = [Item(text=texts["fake"]), Item(text="They are hiding the cure from us")]
    verdicts = train(spanish, sources, tmp_path).scorer().score(items)
    assert [verdict.label for verdict in verdicts] == ["flagged", "unscored"]


def test_the_budgets_hold_as_the_bundle_is_served_with_authors(recipe, labelled_file, tmp_path):
    held = write_rows(tmp_path / "held.jsonl", labelled_rows(2_000, seed=1))
    budget = FalseAlarms(0.02, 0.1, lowest_flagged=0.01)
    chosen = msgspec.structs.replace(cheap(recipe), false_alarms=budget)
    scorer = train(chosen, Sources([labelled_file], [held]), tmp_path).scorer()
    real = msgspec.convert(labelled_rows(2_000, seed=1)[1::2], list[Item])
    given = np.array([verdict.label for verdict in scorer.score(real)])
    assert 0.015 < np.mean(given == "flagged") <= 0.02
    assert np.mean(given != "clear") <= 0.1


def test_a_set_with_no_validation_rows_can_set_the_threshold_out_of_fold(
    recipe, labelled_file, tmp_path
):
    hard = [row | {"label": "real", "split": "train"} for row in labelled_rows(60, seed=1)]
    held = write_rows(tmp_path / "held.jsonl", labelled_rows(200, seed=2))
    sources = Sources([labelled_file, write_rows(tmp_path / "hard.jsonl", hard)], [held])

    def flagged_from(out_of_fold):
        budget = FalseAlarms(each=(Allowance(("held",)), Allowance(("hard",), 1, out_of_fold)))
        chosen = msgspec.structs.replace(cheap(recipe), false_alarms=budget)
        return train(chosen, sources, tmp_path).manifest.policy("post").thresholds.flagged

    assert flagged_from(False) < 0.9 < flagged_from(True)


def test_other_members_and_another_combiner_need_only_a_recipe(labelled_file, tmp_path):
    fitted = train(recipe_from(tmp_path, VOTE_RECIPE), Sources([labelled_file]), tmp_path / "run")
    write_bundle(fitted, tmp_path / "bundle")
    rows = labelled_rows(200, seed=1)
    verdicts = Scorer.load(tmp_path / "bundle").score(msgspec.convert(rows, list[Item]))
    assert list(verdicts[0].experts) == ["words", "forest", "linear"]
    labels = np.array([row["label"] == "fake" for row in rows])
    assert auc(np.array([verdict.score for verdict in verdicts]), labels) > 0.9


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("bits = 12", "bitz = 12", "unknown field `bitz`"),
        ('{ type = "social" }', '{ type = "ngrams" }', "cannot read `ngrams` features"),
        ("random_forest", "oracle", "must be one of logistic_regression"),
        ("n_estimators", "trees", "random_forest has no setting 'trees'"),
        ("members.words", 'members."../words"', "matching regex"),
        ("folds = 2", "folds = ", "line 3"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        recipe_from(tmp_path, VOTE_RECIPE.replace(old, new))
