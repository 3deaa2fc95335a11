"""Sets the weights of a vote."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from assay.bundle import ExpertSpec
from assay.combiners.vote import Vote
from assay_training.combiners.base import BaseMethod, Scored
from assay_training.thresholds import FalseAlarms


class VoteMethod(BaseMethod, frozen=True, tag="vote"):
    weights: Literal["equal", "accuracy"] = "equal"
    hard: bool = False

    def fit(
        self,
        experts: Mapping[str, ExpertSpec],
        out_of_fold: Scored,
        validation: Scored,
        false_alarms: FalseAlarms,
    ) -> Vote:
        weights = dict.fromkeys(experts, 1.0)
        if self.weights == "accuracy":
            for name, logits in out_of_fold.opinions.items():
                rows = validation if np.isnan(logits).all() else out_of_fold
                right = ((rows.opinions[name] > 0) == rows.labels)[~np.isnan(rows.opinions[name])]
                weights[name] = float(right.mean()) if len(right) else 0.0
        return Vote(weights, self.hard)
