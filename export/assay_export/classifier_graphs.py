"""The part of a graph that takes a matrix to a logit, or to two probabilities."""

import copy
import re
from typing import Any

import numpy as np
import onnxmltools
from lightgbm import Booster
from onnxmltools.convert.common import data_types
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import FloatTensorType
from sklearn.utils.extmath import row_norms

from assay.arrays import Floats
from assay_export.matrices import Matrix, Rows, SparseRows
from assay_export.opset import ML_OPSET, OPSET


def linear(rows: Rows, model: Any) -> str:
    return _affine(rows, model.coef_[0], model.intercept_[0])


def multinomial_bayes(rows: Rows, model: Any) -> str:
    (real, fake), priors = model.feature_log_prob_, model.class_log_prior_
    return _affine(rows, fake - real, priors[1] - priors[0])


def gaussian_bayes(rows: Rows, model: Any) -> str:
    """skl2onnx sums each class's density in float32, where their difference is lost."""
    means, variances = model.theta_.astype(np.float64), model.var_.astype(np.float64)
    constants = np.log(model.class_prior_) - (np.log(variances) + means**2 / variances).sum(1) / 2
    slopes, curves = np.diff(means / variances, axis=0)[0], np.diff(-0.5 / variances, axis=0)[0]
    return rows.op("Add", _affine(rows, slopes, np.diff(constants)[0]), rows.squares_dot(curves))


def rbf_svm(rows: Rows, model: Any) -> str:
    op, weights = rows.op, model.dual_coef_
    weights = (weights if isinstance(weights, np.ndarray) else weights.toarray())[0]
    kernel = op("Exp", op("Mul", _distances(rows, model.support_vectors_), -float(model._gamma)))
    return op("Add", op("MatMul", kernel, weights), model.intercept_[0])


def neighbours(rows: Rows, model: Any) -> str:
    op, distances = rows.op, _distances(rows, model.stored)
    nearest = op("TopK", distances, [model.count], outputs=2, largest=0)
    reach = op("Add", op("ReduceMax", nearest, [1]), model.TIE)
    near = op.cast(op("LessOrEqual", distances, reach), np.float64)
    real, fake = (
        op("Add", op("MatMul", near, model.votes[:, label]), model.PRIOR) for label in (0, 1)
    )
    return op("Log", op("Div", fake, real))


def converted(rows: Rows, model: Any) -> str:
    graph = convert_sklearn(
        model,
        name="classifier",  # The default is random, and would change the bundle's digest.
        initial_types=[("values", FloatTensorType([None, model.n_features_in_]))],
        options={id(model): {"zipmap": False}},
        target_opset={"": OPSET, "ai.onnx.ml": ML_OPSET},
    )
    return rows.op.through(graph, rows.dense())


def xgboost(rows: Rows, model: Any) -> str:
    op, values = rows.op, rows.dense()
    if isinstance(rows, SparseRows):
        # XGBoost reads what a sparse matrix leaves out as missing, not as zero.
        values = op("Where", op("Equal", values, np.float32(0)), np.float32("nan"), values)
    return op.through(onnxmltools.convert_xgboost(model, "classifier", _typed(model)), values)


def boosted_trees(rows: Rows, model: Any) -> str:
    model = copy.deepcopy(model)
    for [tree] in model._predictors:
        tree.nodes["num_threshold"] = _rounded_down(tree.nodes["num_threshold"])
    return converted(rows, model)


def lightgbm(rows: Rows, model: Any) -> str:
    def rounded(line: re.Match[str]) -> str:
        return " ".join(map(repr, _rounded_down(np.array(line[0].split(), np.float64)).tolist()))

    # Without the trees' sizes in bytes, which the new thresholds change.
    text = re.sub(r"(?m)^tree_sizes=.*\n", "", model.booster_.model_to_string())
    trees = Booster(model_str=re.sub(r"(?m)(?<=^threshold=).+", rounded, text))
    graph = onnxmltools.convert_lightgbm(trees, "classifier", _typed(model), zipmap=False)
    return rows.op.through(graph, rows.dense())


def _rounded_down(thresholds: Floats) -> Floats:
    """To float32, as ONNX stores them. Rounded up, one can reach a value that lay above it."""
    near = thresholds.clip(max=np.finfo(np.float32).max).astype(np.float32)
    below = np.where(near > thresholds, np.nextafter(near, np.float32("-inf")), near)
    return below.astype(np.float64)


def _typed(model: Any) -> list[tuple[str, Any]]:
    return [("values", data_types.FloatTensorType([None, model.n_features_in_]))]


def _affine(rows: Rows, weights: Floats, bias: float) -> str:
    return rows.op("Add", rows.dot(weights.astype(np.float64)), float(bias))


def _distances(rows: Rows, stored: Matrix) -> str:
    """Squared, [row, stored row]."""
    op = rows.op
    own = op("Unsqueeze", rows.squares_dot(np.ones(stored.shape[1])), [1])
    theirs = row_norms(stored.astype(np.float64), squared=True)
    return op("Sub", op("Add", own, theirs), op("Mul", rows.dots(stored), 2.0))
