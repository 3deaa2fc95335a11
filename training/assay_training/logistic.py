"""The small logistic regressions that calibrate and combine logits."""

import numpy as np
from scipy.optimize import minimize

from assay.arrays import Floats, Indices, sigmoid

# As strong as a handful of rows. It only matters where the rows are few or separable.
_PENALTY = 0.5


def fit_logistic(
    logits: Floats, others: Floats, labels: Indices, weights: Floats, prior: float = 0.0
) -> tuple[Floats, Floats, float]:
    """Give the coefficients of the columns of `logits`, those of `others`, and the bias.

    Those of `logits` are drawn towards `prior` and are never negative, which scikit-learn cannot
    ask for. An expert that is no better than chance is then ignored, rather than read backwards.
    """
    design = np.column_stack([logits, others, np.ones(len(labels))])
    is_logit = np.arange(design.shape[1]) < logits.shape[1]
    centre = np.where(is_logit, prior, 0.0)

    def loss_and_gradient(coefficients: Floats) -> tuple[float, Floats]:
        margins, drift = design @ coefficients, coefficients - centre
        loss = weights @ (np.logaddexp(0, margins) - labels * margins)
        gradient = design.T @ (weights * (sigmoid(margins) - labels))
        return float(loss + _PENALTY * drift @ drift / 2), gradient + _PENALTY * drift

    bounds = [(0 if bounded else None, None) for bounded in is_logit]
    found = minimize(loss_and_gradient, centre, jac=True, bounds=bounds, method="L-BFGS-B").x
    return found[is_logit], found[~is_logit][:-1], float(found[-1])


def calibration(logits: Floats, labels: Indices) -> tuple[float, float]:
    """Platt's scale and offset, from the rows that have a logit."""
    ran = ~np.isnan(logits)
    count = int(ran.sum())
    scale, _, offset = fit_logistic(
        logits[ran, None], np.empty((count, 0)), labels[ran], np.ones(count), prior=1.0
    )
    return float(scale[0]), offset
