"""Every built-in recipe, small: trained, exported with the parity check, and served."""

import json
import sys

import msgspec
import numpy as np
import pytest

from assay import Author, Item, Scorer
from assay.bundle import CARD_FILE
from assay.errors import InputError
from assay.figures import auc
from assay_export.writer import write_bundle
from assay_training.recipe_files import BUILT_IN, load_recipe
from assay_training.sources import Sources
from assay_training.training import train
from tests.programs import assay, json_lines, post, serving
from tests.samples import PARAGRAPHS, labelled_rows, write_rows, write_tiny_transformer
from tests.topics import Topics


def tiny(member):
    settings = {
        "model.pretrained": "{model}",
        "model.learning_rate": 3e-3,
        "features.max_tokens": 24,
    }
    return [f"members.{member}.{key}={value}" for key, value in settings.items()]


SMALL = {
    "bert-ensemble": ["features.bert.pretrained={model}", "features.bert.max_tokens=24"],
    "default": [*tiny("encoder"), "members.encoder.model.epoch_items=600"],
    "gated": [*tiny("encoder"), "members.ngram.features.bits=14"],
    "gated-large": [*tiny("encoder"), *tiny("large"), "members.ngram.features.bits=14"],
    "legitimacy": [],
    "soft-three-level": ["members.forest.model.params.n_estimators=5", "folds=2"],
    "transformer": tiny("encoder"),
    "weighted-voting": ["combiner.trials=20"],
    "weighted-voting-rivals": ["members.forest.model.params.n_estimators=5"],
}
UNSEEN = labelled_rows(120, seed=1)
ITEMS = msgspec.convert(UNSEEN, list[Item])
ODD = [
    Item(text="of the and to"),
    Item(text="zebras quietly juggle marmalade"),
    Item(text=" ".join(PARAGRAPHS * 20), title="Library opens later"),
    Item(text="secret hoax \ud83d exposed", author=Author(followers=0, location="\ud83d")),
]
# Serves with every training library out of reach, as on a machine without the extra.
BARE = """
import sys
for name in "lightgbm nltk onnx scipy simplemma sklearn torch transformers xgboost".split():
    sys.modules[name] = None
from assay_cli.main import main
main()
"""


@pytest.fixture(scope="session")
def bundle_of(data, tmp_path_factory):
    """`data` has NLTK's stop words."""
    folder = tmp_path_factory.mktemp("recipes")
    model = write_tiny_transformer(folder / "model").as_posix()
    rows = labelled_rows(800)
    # Some are articles, for the expert that reads nothing else.
    rows[600:] = [row | {"kind": "article"} for row in rows[600:]]
    sources = Sources([write_rows(folder / "posts.jsonl", rows)])

    def made(name, *changes):
        out = folder / "-".join([name, *changes])
        if not out.exists():
            small = [change.format(model=model) for change in SMALL[name]]
            recipe = load_recipe(name, [*small, *changes, "checked_rows=200"])
            write_bundle(train(recipe, sources, folder / "run"), out)
        return out

    return made


def scores(verdicts):
    return np.array([verdict.score for verdict in verdicts])


def test_no_built_in_recipe_is_left_out_of_these_tests():
    assert set(SMALL) == {path.stem for path in BUILT_IN.glob("*.toml")}


@pytest.mark.parametrize("name", SMALL)
def test_a_recipe_learns_and_is_served_without_the_training_libraries(bundle_of, name):
    folder = bundle_of(name)
    expected = scores(Scorer.load(folder, "cpu").score(ITEMS))
    assert auc(expected, np.array([row["label"] == "fake" for row in UNSEEN])) > 0.85
    with serving("--model", folder, "--device", "cpu", command=[sys.executable, "-c", BARE]) as url:
        served = post(f"{url}/v1/score/batch", {"items": UNSEEN})["verdicts"]
        explained = post(f"{url}/v1/score?explain=true", UNSEEN[int(expected.argmax())])
    np.testing.assert_allclose([verdict["score"] for verdict in served], expected, atol=1e-5)
    assert "wording" in {reason["type"] for reason in explained["reasons"]}


@pytest.mark.parametrize(
    "name", ["weighted-voting", "bert-ensemble", "soft-three-level", "legitimacy"]
)
def test_a_published_method_gives_its_scores_through_the_command_and_kafka(bundle_of, kafka, name):
    options = "--model", bundle_of(name), "--device", "cpu"
    expected = scores(Scorer.load(bundle_of(name), "cpu").score(ITEMS))
    lines = [json.dumps(row) for row in UNSEEN]
    printed = json_lines(assay("score", *options, stdin="\n".join(lines)).stdout)
    topics = Topics(kafka)
    topics.send(line.encode() for line in lines)
    with topics.job(*options):
        streamed = topics.verdicts(len(lines))
    for verdicts in (printed, streamed):
        np.testing.assert_allclose([verdict["score"] for verdict in verdicts], expected, atol=1e-5)


@pytest.mark.parametrize("name", SMALL)
def test_a_score_does_not_depend_on_its_batch_mates(bundle_of, name):
    scorer = Scorer.load(bundle_of(name), "cpu")
    items = ODD + ITEMS[:40]
    together, alone = scorer.score(items), [scorer.score([item])[0] for item in items]
    assert sum(verdict.score is not None for verdict in together[: len(ODD)]) >= 3
    np.testing.assert_allclose(
        scores(together).astype(float), scores(alone).astype(float), atol=1e-5
    )


@pytest.mark.parametrize("weighting", ["counts", "glove"])
def test_weighted_voting_reads_its_other_representations(bundle_of, weighting):
    changes = (f"features.{name}.weighting={weighting}" for name in ("bag", "sequence"))
    verdicts = Scorer.load(bundle_of("weighted-voting", *changes)).score(ITEMS)
    labels = np.array([row["label"] == "fake" for row in UNSEEN])
    for name in ("logistic", "svm", "lstm", "gru"):
        assert auc(np.array([verdict.experts[name] for verdict in verdicts]), labels) > 0.85


def test_eight_classifiers_share_one_copy_and_one_run_of_the_embedder(bundle_of, monkeypatch):
    from assay.graphs import TransformerGraph

    folder = bundle_of("bert-ensemble")
    assert len(list(folder.rglob("weights.bin"))) == 1
    calls, run = [], TransformerGraph.__call__
    monkeypatch.setattr(TransformerGraph, "__call__", lambda *args: calls.append(1) or run(*args))
    [verdict] = Scorer.load(folder).score(ITEMS[:1])
    assert len(calls) == 1
    assert sum(score is not None for score in verdict.experts.values()) == 8


def test_the_card_says_what_was_chosen_and_what_the_bundle_gives_away(bundle_of):
    card = (bundle_of("bert-ensemble") / CARD_FILE).read_text()
    for expected in ("| majority |", "## Feature importances of xgboost", "| knn | n_neighbors = "):
        assert expected in card
    assert "compare an item with training rows: svm, knn" in card
    assert "hashes of recurring handles" in (bundle_of("legitimacy") / CARD_FILE).read_text()
    assert "Training data in the bundle" not in (bundle_of("gated") / CARD_FILE).read_text()


def test_a_manifest_names_no_folder_of_the_machine_that_trained_it(bundle_of):
    folder = bundle_of("bert-ensemble")
    assert folder.parent.name not in (folder / "manifest.json").read_text()


def test_a_member_with_nothing_to_learn_or_no_vote_is_left_out(tmp_path):
    rows = labelled_rows(200, authors=False)
    rows = [row | {"author": {"screen_name": f"user{row['id']}"}} for row in rows]
    sources = Sources([write_rows(tmp_path / "posts.jsonl", rows)])
    assert list(train(load_recipe("legitimacy"), sources, tmp_path).models) == ["behaviour"]
    changes = [
        "members.demographics.features.min_rows=1",
        'combiner={type="levels",levels=[{a=["*"]}]}',
    ]
    assert list(train(load_recipe("legitimacy", changes), sources, tmp_path).models) == [
        "behaviour"
    ]


def test_a_list_of_features_makes_a_member_of_each():
    members = load_recipe("soft-three-level").members
    assert len(members) == 30
    features = members["knn-tfidf2"].features
    assert (features.weighting, features.longest, features.lemmas) == ("tfidf", 2, True)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("gated", "folds", "expected KEY=VALUE"),
        ("gated", "name.first=x", "`name` is not a table"),
        ("gated", "fold=3", "unknown field `fold`"),
        ("gated", "members.encoder.scored_folds=0", "raise `held_out`"),
        ("weighted-voting", "members.svm.features=bga", "reads `bga`, which is not in"),
        ("weighted-voting", "members.svm.features=sequence", "cannot read `sequence`"),
        ("weighted-voting", "members.svm.grid={gamma=[1]}", "linear_svm has no setting 'gamma'"),
        ("weighted-voting", "members.gru.grid={unit=[8]}", "unknown field `unit`"),
        ("weighted-voting", "members.gru.grid=[{units=[0]}]", ">= 1"),
        ("bert-ensemble", "members.bayes.model.estimator=multinomial_nb", "needs sparse features"),
        ("bert-ensemble", "members.xgboost.model.params.depth=2", "no setting 'depth'"),
        ("soft-three-level", "features.tfidf2.weighting=glove", "single words"),
        ("soft-three-level", 'combiner.levels=[{a=["x"]}]', "the voter `a` names none of"),
        ("weighted-voting", "features.bow.weighting=glove", "no member reads the features `bow`"),
        ("weighted-voting", "features.bag.glove.file=x", 'need `weighting = "glove"`'),
        ("weighted-voting", "members.svm.model.params.C=2", "`svm`: 'C' is in both"),
        ("legitimacy", "members.behaviour.features.weighting=tfidf", "not weighted"),
    ],
)
def test_a_mistake_in_a_setting_is_named_before_any_work(name, change, message):
    with pytest.raises(InputError, match=message):
        load_recipe(name, [change])


@pytest.mark.parametrize("rows", [labelled_rows(400)[::2], labelled_rows(30)], ids=["one", "few"])
def test_one_class_or_too_few_rows_stops_before_any_download_or_fit(rows, tmp_path):
    recipe = load_recipe("bert-ensemble", [f"features.bert.pretrained={json.dumps(str(tmp_path))}"])
    with pytest.raises(InputError, match="at least 20 rows labelled fake and 20 labelled real"):
        train(recipe, Sources([write_rows(tmp_path / "posts.jsonl", rows)]), tmp_path / "run")
    assert not (tmp_path / "run").exists()
