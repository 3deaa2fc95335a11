"""Sets the weights of a vote, on the validation rows."""

from collections.abc import Mapping
from typing import Annotated, Literal

import numpy as np
import optuna
from msgspec import Meta

from assay.arrays import sigmoid
from assay.bundle import ExpertSpec
from assay.combiners.vote import Vote
from assay_export.card import Finding
from assay_training.combiners.base import BaseMethod, Scored, figures_of
from assay_training.merit import merit
from assay_training.thresholds import FalseAlarms

# Accuracy is flat between one row and the next. This much of the Brier score breaks its ties.
_TIE_BREAK = 1e-6


class VoteMethod(BaseMethod, frozen=True, tag="vote"):
    weights: Literal["equal", "accuracy", "bayesian"] = "equal"
    hard: bool = False
    trials: Annotated[int, Meta(ge=1)] = 100

    def fit(
        self,
        experts: Mapping[str, ExpertSpec],
        out_of_fold: Scored,
        validation: Scored,
        false_alarms: FalseAlarms,
    ) -> Vote:
        return self.vote(validation)

    def vote(self, rows: Scored) -> Vote:
        weights = dict.fromkeys(rows.opinions, 1.0)
        if self.weights != "equal":
            weights = {
                name: merit(sigmoid(own), rows.labels) for name, own in rows.opinions.items()
            }
        if self.weights == "bayesian":
            weights = self._refined(weights, rows)
        total = sum(weights.values()) or 1.0
        return Vote({name: weight / total for name, weight in weights.items()}, self.hard)

    def findings(self, validation: Scored) -> list[Finding]:
        return [_shares(self.vote(validation))]

    def _refined(self, start: dict[str, float], rows: Scored) -> dict[str, float]:
        """By Optuna's tree-structured Parzen estimator. `start` is the first trial."""

        def accuracy(trial: optuna.Trial) -> float:
            weights = {name: trial.suggest_float(name, 0, 1) for name in start}
            scores = sigmoid(Vote(weights, self.hard).combine(rows.opinions))
            brier = float(np.mean((scores - rows.labels) ** 2))
            return merit(scores, rows.labels) - _TIE_BREAK * brier

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        sampler = optuna.samplers.TPESampler(seed=0)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        study.enqueue_trial(start)
        study.optimize(accuracy, n_trials=self.trials)
        return {name: study.best_params[name] for name in start}


class BestVoteMethod(BaseMethod, frozen=True, tag="best_vote"):
    """The most accurate of several votes. Of equals, the first."""

    votes: Annotated[dict[str, VoteMethod], Meta(min_length=1)]

    def fit(
        self,
        experts: Mapping[str, ExpertSpec],
        out_of_fold: Scored,
        validation: Scored,
        false_alarms: FalseAlarms,
    ) -> Vote:
        votes = self._fitted(validation)
        return votes[_most_accurate(votes, validation)]

    def findings(self, validation: Scored) -> list[Finding]:
        votes = self._fitted(validation)
        best = _most_accurate(votes, validation)
        text = f"On the validation rows. The bundle uses `{best}`."
        compared = figures_of("Votes compared", text, votes, validation)
        return [compared, _shares(votes[best])]

    def _fitted(self, rows: Scored) -> dict[str, Vote]:
        return {name: method.vote(rows) for name, method in self.votes.items()}


def _most_accurate(votes: Mapping[str, Vote], rows: Scored) -> str:
    return max(votes, key=lambda n: merit(sigmoid(votes[n].combine(rows.opinions)), rows.labels))


def _shares(vote: Vote) -> Finding:
    text = "Each expert's share of the vote, set on the validation rows."
    return Finding("Vote", text, ("Expert", "Weight"), list(vote.weights.items()))
