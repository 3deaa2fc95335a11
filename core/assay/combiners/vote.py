"""A weighted vote among the experts that ran."""

import numpy as np

from assay.arrays import Floats, logit, sigmoid
from assay.combiners.base import BaseCombiner, Opinions, item_count


class Vote(BaseCombiner, frozen=True, tag="vote"):
    """The weighted mean of the experts' probabilities or, if `hard`, of their labels."""

    weights: dict[str, float]
    hard: bool = False

    def combine(self, opinions: Opinions) -> Floats:
        votes, cast = np.zeros((2, item_count(opinions)))
        for name, logits in opinions.items():
            weight = np.where(np.isnan(logits), 0.0, self.weights[name])
            votes += weight * np.nan_to_num(logits > 0 if self.hard else sigmoid(logits))
            cast += weight
        return logit(np.divide(votes, cast, out=np.full_like(votes, 0.5), where=cast > 0))
