"""Each estimator's graph against the estimator, and the vectors against scikit-learn's."""

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import KNeighborsClassifier

from assay import Author, Item
from assay.features import Behaviour, Demographics, Social, Terms
from assay.graphs import FLOAT_GRAPH, Graph
from assay_training.feature_work import FeatureWork
from assay_training.models.base import Job
from assay_training.models.classifier import Classifier, FittedClassifier
from assay_training.models.estimators import ESTIMATORS
from assay_training.models.neighbours import Neighbours
from assay_training.models.vectors import AsGiven
from assay_training.progress import silent
from tests.samples import ALARMING, FILLER, SOBER, labelled_rows

ITEMS = msgspec.convert(labelled_rows(200), list[Item])
LABELS = 1 - np.arange(200) % 2
TFIDF = Terms(weighting="tfidf", stop_words=False, longest=2)
FEATURES = {
    "counts": Terms(stop_words=False),
    "tfidf": TFIDF,
    "glove": Terms(weighting="glove", stop_words=False),
    "social": Social(),
}


def fit(folder, features, estimator, items=ITEMS):
    work = FeatureWork(features, folder / "features", silent)
    work.write_assets(items)
    is_slow = estimator in ("random_forest", "adaboost", "xgboost", "lightgbm")
    model = Classifier(estimator, {"n_estimators": 8} if is_slow else {})
    job = Job(np.arange(len(items)), LABELS, np.ones(len(items)), 0, folder / "saved", print)
    fitted = model.fit(model.prepare(work, items), job)
    fitted.write_graphs(folder)
    return work.extract, fitted, Graph(folder / FLOAT_GRAPH)


def pairs():
    for estimator, kind in ESTIMATORS.items():
        for name in FEATURES:
            if kind.needs in (None, "sparse" if name in ("counts", "tfidf") else "dense"):
                yield estimator, name


@pytest.mark.parametrize(("estimator", "features"), list(pairs()))
def test_a_graph_gives_what_its_estimator_gives(tmp_path, estimator, features):
    extract, fitted, graph = fit(tmp_path, FEATURES[features], estimator)
    bare = Item(text="wholly unknown words", author=Author(friends=3))
    tensors = extract([*msgspec.convert(labelled_rows(30, seed=1), list[Item]), bare]).tensors
    expected = fitted.predict(tensors)
    assert np.ptp(expected, axis=0).max() > 0.05
    np.testing.assert_allclose(graph(tensors), expected, atol=1e-5, rtol=1e-5)


@pytest.mark.parametrize("estimator", [name for name, kind in ESTIMATORS.items() if kind.is_trees])
def test_trees_split_neighbouring_float32_values_as_their_graph_does(tmp_path, estimator):
    for step in (1, 3):
        grid = (np.int32(0x41200000) + np.arange(8, dtype=np.int32)).view(np.float32)[:, None]
        values = grid[1 + step * LABELS]
        model = ESTIMATORS[estimator].make().fit(values, LABELS)
        fitted = FittedClassifier(estimator, AsGiven(1), model)
        fitted.write_graphs(tmp_path)
        found = Graph(tmp_path / FLOAT_GRAPH)({"values": grid})
        np.testing.assert_allclose(found, fitted.predict({"values": grid}), atol=1e-5)


@pytest.fixture(scope="module")
def neighbours(tmp_path_factory):
    return fit(tmp_path_factory.mktemp("knn"), TFIDF, "knn")


WORDS = st.lists(st.sampled_from([*ALARMING, *SOBER, *FILLER, "unseen", "!"]), max_size=12)


@given(st.lists(WORDS.map(" ".join), min_size=1, max_size=40))
def test_any_texts_get_the_same_logits_in_parts_and_from_the_inverted_index(neighbours, texts):
    extract, fitted, graph = neighbours
    tensors = extract([Item(text=text) for text in texts]).tensors
    in_parts = np.concatenate([graph(part) for part in TFIDF.parts(tensors)])
    np.testing.assert_allclose(in_parts, fitted.predict(tensors), atol=1e-9)


def test_tfidf_is_that_of_scikit_learn(neighbours):
    from Stemmer import Stemmer

    extract, fitted, _ = neighbours
    stems = [" ".join(Stemmer("porter").stemWords(item.text.split())) for item in ITEMS]
    theirs = TfidfVectorizer(token_pattern=r"\w+", ngram_range=(1, 2), min_df=2).fit_transform(
        stems
    )
    ours = fitted.vectoriser.transform(extract(ITEMS).tensors)
    np.testing.assert_allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray(), atol=1e-6)


def test_neighbours_are_those_of_scikit_learn_and_all_that_tie_vote():
    points = np.random.default_rng(0).normal(size=(220, 4))
    ours = Neighbours().fit(points[:200], LABELS, np.ones(200)).decision_function(points[200:])
    fakes = 5 * KNeighborsClassifier().fit(points[:200], LABELS).predict_proba(points[200:])[:, 1]
    np.testing.assert_allclose(ours, np.log((fakes + 0.5) / (5.5 - fakes)))
    tied = Neighbours(1).fit(np.eye(3), np.array([0, 1, 1]), np.ones(3))
    assert tied.decision_function(np.zeros((1, 3))) == pytest.approx(np.log(2.5 / 1.5))


def test_a_row_with_no_known_word_is_nobodys_neighbour():
    found = Neighbours(1).fit(np.array([[0, 0], [0.3, 0.95]]), np.array([0, 1]), np.ones(2))
    assert found.decision_function(np.array([[1.0, 0]])) > 0


@pytest.mark.parametrize(
    ("features", "field", "mode", "other"),
    [(Demographics(), "location", "Leeds", "Lima"), (Behaviour(), "followers", 70, 9_000)],
)
def test_a_missing_field_is_read_as_its_mode(tmp_path, features, field, mode, other):
    def post(value):
        return Item(text="some words", author=Author(**{field: value}))

    items = [post(value) for value in [mode, other, mode, None, mode, other, None, None] * 25]
    extract, _, graph = fit(tmp_path, features, "logistic_regression", items)
    missing, of_mode, of_other = graph(extract([post(None), post(mode), post(other)]).tensors)
    assert missing == pytest.approx(of_mode)
    assert abs(missing - of_other) > 1
