"""scikit-learn classifiers over dense features."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from assay.arrays import Floats, Tensors
from assay.errors import InputError
from assay.features.author import AuthorFeatures
from assay.features.base import Inputs
from assay_export.sklearn_graph import write_sklearn_graph
from assay_training.models.base import BaseModel, Job


class _Estimator(NamedTuple):
    make: Any
    # Trees take NaN as it is. They must not be scaled: that moves float32 values across splits.
    is_trees: bool


_ESTIMATORS = {
    "boosted_trees": _Estimator(HistGradientBoostingClassifier, is_trees=True),
    "random_forest": _Estimator(RandomForestClassifier, is_trees=True),
    "neural_network": _Estimator(MLPClassifier, is_trees=False),
    "logistic_regression": _Estimator(LogisticRegression, is_trees=False),
}


class DenseClassifier(BaseModel, frozen=True, tag="sklearn"):
    accepts = AuthorFeatures
    output = "probabilities"

    estimator: str
    params: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if self.estimator not in _ESTIMATORS:
            raise ValueError(f"`estimator` must be one of {', '.join(_ESTIMATORS)}")
        _ESTIMATORS[self.estimator].make(**self.params)

    def fit(self, prepared: Inputs, job: Job) -> "FittedClassifier":
        values = prepared.tensors["values"][np.searchsorted(prepared.owners, job.rows)]
        # A field that no row has cannot be binned or averaged. As a constant, it is never used.
        values[:, np.isnan(values).all(axis=0)] = 0
        make, is_trees = _ESTIMATORS[self.estimator]
        # A missing value becomes the mean, which scaling makes the value that says nothing.
        steps = [] if is_trees else [("impute", SimpleImputer()), ("scale", StandardScaler())]
        pipeline = Pipeline([*steps, ("model", make(**{"random_state": job.seed, **self.params}))])
        try:
            # A recipe's `max_iter` is a budget: stopping there is what keeps a network smooth.
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                pipeline.fit(values, job.labels, model__sample_weight=job.weights)
        except ValueError as error:
            raise InputError(f"{self.estimator} could not be fitted: {error}") from error
        return FittedClassifier(pipeline)


@dataclass(frozen=True)
class FittedClassifier:
    pipeline: Pipeline

    def predict(self, tensors: Tensors) -> Floats:
        return np.asarray(self.pipeline.predict_proba(tensors["values"]))

    def write_graphs(self, folder: Path) -> None:
        write_sklearn_graph(folder, self.pipeline)
