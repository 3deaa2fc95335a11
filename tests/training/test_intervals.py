import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from assay.arrays import sigmoid
from assay.figures import auc, classification, macro_f1
from assay.intervals import estimates, paired_difference, resampled
from assay_training.report import curves

any_rows = st.lists(
    st.tuples(st.sampled_from([0.0, 0.2, 0.5, 0.7, 1.0]), st.integers(0, 1)), min_size=1
)
both_labels = any_rows.map(lambda rows: [*rows, (0.5, 0), (0.2, 1)])


def columns(rows):
    return map(np.array, zip(*rows, strict=True))


def drawn(count, seed=0):
    random = np.random.default_rng(seed)
    labels = (random.random(count) < 0.3).astype(np.intp)
    return sigmoid(random.normal(2 * labels - 1)), labels


@given(both_labels)
def test_figures_match_scikit_learn(rows):
    scores, labels = columns(rows)
    called = scores >= 0.5
    names = ["accuracy", "precision", "recall", "f1"]
    expected = {name: getattr(reference, f"{name}_score")(labels, called) for name in names} | {
        "macro_f1": reference.f1_score(labels, called, average="macro"),
        "false_negative_rate": reference.confusion_matrix(labels, called, normalize="true")[1, 0],
        "auc": reference.roc_auc_score(labels, scores),
    }
    assert classification(scores, labels) == pytest.approx(expected)


@given(both_labels)
def test_curves_match_scikit_learn(rows):
    scores, labels = columns(rows)
    alarms, recall, _ = reference.roc_curve(labels, scores, drop_intermediate=False)
    np.testing.assert_allclose(curves.roc(scores, labels), [alarms, recall])
    precision, recall, _ = reference.precision_recall_curve(labels, scores)
    expected = [recall[-2::-1], precision[-2::-1]]
    np.testing.assert_allclose(curves.precision_recall(scores, labels), expected)
    average = reference.average_precision_score(labels, scores)
    assert curves.average_precision(scores, labels) == pytest.approx(average)


def test_calibration_matches_scikit_learn():
    scores, labels = drawn(2_000)
    expected = calibration_curve(labels, scores, n_bins=10)[::-1]
    np.testing.assert_allclose(curves.calibration(scores, labels), expected)


def test_lift_is_the_gain_over_reading_at_random_even_when_scores_tie():
    scores, labels = drawn(1_000)
    top = labels[np.argsort(-scores)[:100]]
    assert curves.lift(scores, labels).y[9] == pytest.approx(top.mean() / labels.mean())
    np.testing.assert_allclose(curves.lift(np.zeros(1_000), np.sort(labels)).y, 1)


@given(any_rows)
def test_an_interval_holds_its_figure_and_never_claims_certainty(rows):
    scores, labels = columns(rows)
    plain = classification(scores, labels)
    for name, found in estimates(scores, labels).items():
        assert (found and found.value) == pytest.approx(plain[name])
        if found:
            assert 0 <= found.low < found.high <= 1
            assert found.low - 1e-9 <= found.value <= found.high + 1e-9


def test_intervals_hold_the_true_figure_about_95_times_in_100():
    truth = classification(*drawn(400_000))
    trials = [estimates(*drawn(200, seed)) for seed in range(1, 501)]
    for name in trials[0]:
        held = np.mean([found[name].low <= truth[name] <= found[name].high for found in trials])
        assert 0.92 < held < 0.98, name


def test_pairing_finds_a_small_steady_gain_that_separate_intervals_hide():
    scores, labels = drawn(1_000)
    better = sigmoid(np.log(scores / (1 - scores)) + 0.1 * labels)
    gain = paired_difference(auc, better, scores, labels)
    assert gain.value == pytest.approx(auc(better, labels) - auc(scores, labels))
    assert 0 < gain.low < gain.value < gain.high
    assert resampled(auc, better, labels).low < resampled(auc, scores, labels).high
    loss = paired_difference(auc, scores, better, labels)
    assert (loss.low, loss.high) == pytest.approx((-gain.high, -gain.low))


def test_equal_scores_differ_by_nothing():
    scores, labels = drawn(100)
    found = paired_difference(macro_f1, scores, scores, labels)
    assert (found.value, found.low, found.high, found.within_noise) == (0, 0, 0, True)


@pytest.mark.parametrize("measure", [auc, macro_f1])
@pytest.mark.parametrize("count", [0, 5])
def test_there_is_no_difference_without_both_labels(measure, count):
    scores = np.linspace(0, 1, count)
    assert paired_difference(measure, scores, 1 - scores, np.ones(count, np.intp)) is None
