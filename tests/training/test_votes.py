import numpy as np
import pytest

from assay.arrays import logit, sigmoid
from assay_training.combiners.base import Scored
from assay_training.combiners.levels import LevelsMethod
from assay_training.combiners.vote import BestVoteMethod, VoteMethod
from assay_training.merit import merit
from assay_training.recipe_files import load_recipe
from assay_training.sources import Sources
from assay_training.training import train

LABELS = np.arange(2_000) % 2


def scored(**noises):
    random = np.random.default_rng(0)
    opinions = {n: 2 * LABELS - 1 + random.normal(0, noise, 2_000) for n, noise in noises.items()}
    return Scored(opinions, LABELS, np.full(2_000, "set"))


def fitted(method, rows):
    return method.fit({}, rows, rows, None)


def accuracy(vote, rows):
    return merit(sigmoid(vote.combine(rows.opinions)), rows.labels)


def test_merit_is_accuracy_less_the_misses_on_rows_with_a_score():
    scores, labels = np.array([0.9, 0.1, 0.1, 0.1, np.nan]), np.array([1, 1, 0, 0, 1])
    assert (merit(scores, labels), merit(scores, labels, 1)) == (0.75, 0.25)


def test_weights_start_from_accuracy_and_bayesian_optimisation_improves_on_them():
    rows = scored(good=0.7, poor=5, worse=9)
    start = fitted(VoteMethod("accuracy"), rows)
    right = np.array([np.mean((own > 0) == LABELS) for own in rows.opinions.values()])
    np.testing.assert_allclose(list(start.weights.values()), right / right.sum())
    first = fitted(VoteMethod("bayesian", trials=1), rows)
    assert first.weights == pytest.approx(start.weights)
    refined = fitted(VoteMethod("bayesian", trials=40), rows)
    assert accuracy(refined, rows) > accuracy(start, rows) + 0.05
    assert refined == fitted(VoteMethod("bayesian", trials=40), rows)


def test_the_most_accurate_vote_is_chosen():
    method = BestVoteMethod({"average": VoteMethod(), "majority": VoteMethod(hard=True)})
    assert not fitted(method, scored(a=1, b=1, c=1)).hard
    timid = logit(np.where(LABELS, 0.6, 0.4))
    outshouted = {"a": timid, "b": timid, "loud": -30 * timid}
    assert fitted(method, scored()._replace(opinions=outshouted)).hard


LEVELS = [{"x": ["a*"], "y": ["b*"], "z": ["c*"]}, {"xy": ["x", "y"], "z": ["z"]}, {"all": ["*"]}]


def test_levels_of_means_become_one_vote_without_the_weak_members():
    rows = scored(a1=1.5, a2=1.5, a3=20, b1=1.3, c1=1)
    weights = fitted(LevelsMethod(LEVELS, margin=0.25), rows).weights
    assert weights == pytest.approx({"a1": 1 / 8, "a2": 1 / 8, "a3": 0, "b1": 1 / 4, "c1": 1 / 2})


def test_levels_stop_when_the_figures_stop_changing():
    def levels_run(rows):
        [finding] = LevelsMethod(LEVELS, margin=1).findings(rows)
        return len({row[0].partition(":")[0] for row in finding.rows})

    assert levels_run(scored(a=1, b=1, c=1)) == 3
    assert levels_run(scored(a=0.01, b=0.01, c=0.01)) == 2


def test_a_grid_search_keeps_the_best_settings_wherever_they_stand(labelled_file, tmp_path):
    (tmp_path / "grid.toml").write_text("""
        name = "grid"
        folds = 2
        combiner = { type = "vote" }
        [members.words]
        features = { type = "terms", stop_words = false }
        model = { type = "sklearn", estimator = "logistic_regression" }
        grid = { solver = ["liblinear"], l1_ratio = [1], C = [1e-6, 1, 1e-5] }
    """)
    found = train(load_recipe(str(tmp_path / "grid.toml")), Sources([labelled_file]), tmp_path)
    assert found.models["words"].model.C == 1
    assert found.findings[0].rows == [("words", "solver = liblinear, l1_ratio = 1, C = 1")]
