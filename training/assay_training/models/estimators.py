"""The classifiers that a recipe can name. A new one is a line in `ESTIMATORS`."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from lightgbm import LGBMClassifier
from sklearn import ensemble, linear_model, naive_bayes, svm
from sklearn.neural_network import MLPClassifier
from xgboost import XGBClassifier

from assay.arrays import Floats
from assay_export import classifier_graphs as graphs
from assay_export.matrices import Matrix, Rows
from assay_training.models.neighbours import Neighbours


def _margins(model: Any, vectors: Matrix) -> Floats:
    return np.asarray(model.decision_function(vectors))


def _log_odds(model: Any, vectors: Matrix) -> Floats:
    return np.asarray(np.diff(model.predict_joint_log_proba(vectors))[:, 0])


class Estimator(NamedTuple):
    make: Callable[..., Any]
    draw: Callable[[Rows, Any], str]
    # Without it, the estimator gives probabilities.
    logits: Callable[[Any, Matrix], Floats] | None = None
    # Trees need no scaling.
    is_trees: bool = False
    # Whether it takes NaN as it is. A random forest would, but skl2onnx sends NaN the wrong way.
    takes_missing: bool = False
    needs: Literal["dense", "sparse", None] = None
    # Its graph holds the vectors of training rows.
    keeps_rows: bool = False


def _trees(make: Callable[..., Any], draw: Any = graphs.converted, **more: Any) -> Estimator:
    return Estimator(make, draw, is_trees=True, **more)


# With `n_jobs` 0 it obeys OMP_NUM_THREADS, like the rest.
_LIGHTGBM = partial(LGBMClassifier, verbose=-1, deterministic=True, n_jobs=0)

ESTIMATORS = {
    "logistic_regression": Estimator(linear_model.LogisticRegression, graphs.linear, _margins),
    "sgd": Estimator(linear_model.SGDClassifier, graphs.linear, _margins),
    "linear_svm": Estimator(svm.LinearSVC, graphs.linear, _margins),
    "rbf_svm": Estimator(svm.SVC, graphs.rbf_svm, _margins, keeps_rows=True),
    "knn": Estimator(Neighbours, graphs.neighbours, _margins, keeps_rows=True),
    "multinomial_nb": Estimator(
        naive_bayes.MultinomialNB, graphs.multinomial_bayes, _log_odds, needs="sparse"
    ),
    "gaussian_nb": Estimator(
        naive_bayes.GaussianNB, graphs.gaussian_bayes, _log_odds, needs="dense"
    ),
    "neural_network": Estimator(MLPClassifier, graphs.converted),
    "boosted_trees": _trees(
        ensemble.HistGradientBoostingClassifier,
        graphs.boosted_trees,
        needs="dense",
        takes_missing=True,
    ),
    "random_forest": _trees(ensemble.RandomForestClassifier),
    "bagging": _trees(ensemble.BaggingClassifier),
    "adaboost": _trees(ensemble.AdaBoostClassifier),
    "xgboost": _trees(XGBClassifier, graphs.xgboost, takes_missing=True),
    "lightgbm": _trees(_LIGHTGBM, graphs.lightgbm, takes_missing=True),
}
