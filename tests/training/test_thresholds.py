import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay_training.thresholds import Allowance, FalseAlarms

scored_rows = st.lists(st.tuples(st.sampled_from([0, 0.2, 0.5, 0.7, 1]), st.integers(0, 1)))


def flagged_from(budget, real, sets=None):
    sets = np.full(len(real), "posts") if sets is None else sets
    return budget.thresholds(real, np.zeros(len(real), int), sets).flagged


@given(scored_rows)
def test_every_stored_budget_is_kept_even_with_equal_scores(rows):
    scores, labels = map(np.array, zip(*rows, (0.1, 0), strict=True))
    found = FalseAlarms(0.4, 0.8).by_budget(scores, labels, np.full(len(labels), "posts"))
    for budget, starts in found.items():
        assert np.mean(scores[labels == 0] >= starts.flagged) <= budget
        assert np.mean(scores[labels == 0] >= starts.uncertain) <= 2 * budget
        assert 0 < starts.uncertain <= starts.flagged >= 0.5
    flagged = [starts.flagged for starts in found.values()]
    assert flagged == sorted(flagged, reverse=True)


@pytest.mark.parametrize("confidence", [0.5, 0.8, 0.95])
def test_the_budget_holds_on_new_rows_as_often_as_the_recipe_asks(confidence):
    """The scores are uniform, so the true share above a threshold is 1 minus the threshold."""
    budget = FalseAlarms(0.05, 0.1, confidence=confidence)
    samples = np.random.default_rng(0).random((600, 1_000))
    held = np.mean([1 - flagged_from(budget, real) <= 0.05 for real in samples])
    assert confidence - 0.03 <= held <= confidence + 0.08


def test_an_easy_set_does_not_pay_for_the_false_alarms_of_a_hard_one():
    hard = np.linspace(0, 1, 1_000)
    real, sets = np.append(hard, np.zeros(50_000)), np.repeat(["hard", "easy"], [1_000, 50_000])
    each = Allowance(("easy",)), Allowance(("h*",), times=3), Allowance(("absent",))
    assert np.mean(hard >= flagged_from(FalseAlarms(0.01), real, sets)) > 0.4
    assert 0.028 < np.mean(hard >= flagged_from(FalseAlarms(0.01, each=each), real, sets)) <= 0.03
