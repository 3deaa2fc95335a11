import numpy as np
import pytest

from assay.arrays import logit, sigmoid
from assay.bundle import ExpertSpec
from assay.combiners import Vote
from assay.features import Ngrams, Social, Tokens
from assay_training.combiners import GateMethod
from assay_training.combiners.base import Scored
from assay_training.thresholds import Allowance, FalseAlarms

EXPERTS = {
    "ngram": ExpertSpec(features=Ngrams(), output="logit"),
    "social": ExpertSpec(features=Social(), output="probabilities"),
    "encoder": ExpertSpec(features=Tokens(), output="logit", deferred=True),
}


def scored(seed, **separations):
    """Independent experts. One with separation d has the true log odds d * opinion."""
    random = np.random.default_rng(seed)
    labels = random.integers(0, 2, 20_000)
    opinions = {n: random.normal(d * (labels - 0.5)) for n, d in separations.items()}
    return Scored(opinions, labels, np.full(len(labels), "posts"))


def fit(share=0.1, **separations):
    rows = scored(0, **separations), scored(1, **separations)
    return GateMethod(max_deferred_share=share).fit(EXPERTS, *rows, FalseAlarms(0.2, 0.3))


def test_the_gate_finds_the_true_weight_of_each_expert():
    gate = fit(ngram=2, social=1, encoder=3)
    weights = {name: term.weight for name, term in gate.full.terms.items()}
    assert weights == pytest.approx({"ngram": 2, "social": 1, "encoder": 3}, abs=0.2)
    assert list(gate.cheap.terms) == ["ngram", "social"]


def test_the_gate_stays_calibrated_without_authors_though_every_training_row_had_one():
    def shifted(seed):
        rows = scored(seed, ngram=2, social=2)
        rows.opinions["social"] += 3
        return rows

    experts = {name: EXPERTS[name] for name in ("ngram", "social")}
    gate = GateMethod().fit(experts, shifted(0), shifted(1), FalseAlarms())
    opinions = {"ngram": np.array([-1.0, 0.0, 1.0]), "social": np.full(3, np.nan)}
    np.testing.assert_allclose(gate.combine(opinions), [-2, 0, 2], atol=0.15)


def test_having_an_author_is_no_evidence_though_the_rows_with_one_were_mostly_fake():
    def pooled(seed):
        rows = scored(seed, ngram=2, social=1)
        chances = np.random.default_rng(seed + 9).random(len(rows.labels))
        rows.opinions["social"][chances > 0.1 + 0.5 * rows.labels] = np.nan
        return rows

    experts = {name: EXPERTS[name] for name in ("ngram", "social")}
    gate = GateMethod().fit(experts, pooled(0), pooled(1), FalseAlarms())
    opinions = {"ngram": np.zeros(2), "social": np.array([np.nan, 0.0])}
    no_author, ordinary_author = gate.combine(opinions)
    assert ordinary_author == pytest.approx(no_author, abs=0.15)


def test_an_encoder_that_scored_no_fold_is_weighed_on_the_validation_rows():
    train, validation = (scored(seed, ngram=2, social=1, encoder=3) for seed in (0, 1))
    train.opinions["encoder"][:] = np.nan
    gate = GateMethod().fit(EXPERTS, train, validation, FalseAlarms())
    assert gate.full.terms["encoder"].weight == pytest.approx(3, abs=0.2)


def test_an_expert_that_points_the_wrong_way_is_ignored():
    assert fit(ngram=2, social=-1, encoder=3).cheap.terms["social"].weight == 0


@pytest.mark.parametrize("share", [0.02, 0.1])
def test_a_useful_encoder_gets_nearly_its_share_and_no_more(share):
    gate = fit(share, ngram=2, social=1, encoder=3)
    doubted = gate.in_doubt(scored(1, ngram=2, social=1).opinions)
    assert 0.8 * share < doubted.mean() <= share


def test_a_band_is_raised_over_the_false_alarms_that_would_put_the_threshold_above_it():
    train, rows = (scored(seed, ngram=2, social=1, encoder=6) for seed in (0, 1))
    budget, method = FalseAlarms(0.01, 0.03), GateMethod(max_deferred_share=0.1)
    edge = method.fit(EXPERTS, train, rows, budget).doubt[1]
    # A small set of its own, in which the cheap experts are wrong about a few.
    own = np.flatnonzero(rows.labels == 0)[:200]
    rows.sets[own], rows.opinions["social"][own], rows.opinions["ngram"][own] = "hard", 0, -2
    rows.opinions["ngram"][own[:10]] = (edge + 0.15) / 2
    budget = FalseAlarms(0.01, 0.03, each=(Allowance(("hard",)),))
    gate = method.fit(EXPERTS, train, rows, budget)
    assert gate.in_doubt(rows.without(["encoder"]).opinions)[own[:10]].all()


def test_the_band_is_around_the_threshold_that_training_rows_help_to_set():
    train, rows = (scored(seed, ngram=2, social=1, encoder=1) for seed in (0, 1))
    few = rows.where(np.arange(len(rows.labels)) < 4_000)
    # Alone, these would put the threshold far above every other real row.
    few.opinions["ngram"][np.flatnonzero(few.labels == 0)[:30]] = 4
    budget = FalseAlarms(0.01, 0.03, each=(Allowance(("posts",), out_of_fold=True),))
    gate, both = GateMethod().fit(EXPERTS, train, few, budget), few.joined(train)
    flagged = budget.thresholds(
        sigmoid(gate.combine(both.opinions)), both.labels, both.sets
    ).flagged
    assert np.mean(gate.doubt) == pytest.approx(logit(flagged), abs=0.3)


def test_an_encoder_that_does_harm_on_validation_rows_is_never_run():
    train = scored(0, ngram=3, social=1, encoder=3)
    validation = scored(1, ngram=3, social=1, encoder=0)
    gate = GateMethod().fit(EXPERTS, train, validation, FalseAlarms())
    assert not gate.in_doubt(validation.opinions).any()


def test_a_vote_counts_only_the_experts_that_ran():
    opinions = {"a": np.array([2.0, 2.0]), "b": np.array([-1.0, np.nan])}
    soft, hard = (sigmoid(Vote({"a": 1, "b": 3}, h).combine(opinions)) for h in (False, True))
    np.testing.assert_allclose(soft, [(sigmoid(2) + 3 * sigmoid(-1)) / 4, sigmoid(2)])
    np.testing.assert_allclose(hard, [0.25, 1], atol=1e-3)
