"""The graph of a scikit-learn classifier over dense features, through skl2onnx."""

from pathlib import Path

import onnx
from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import FloatTensorType
from sklearn.pipeline import Pipeline

from assay.bundle import FLOAT_GRAPH
from assay_export.opset import IR_VERSION, ML_OPSET, OPSET


def write_sklearn_graph(folder: Path, pipeline: Pipeline) -> None:
    model = convert_sklearn(
        pipeline,
        name=folder.name,  # The default is random, and would change the bundle's digest.
        initial_types=[("values", FloatTensorType([None, pipeline.n_features_in_]))],
        options={id(pipeline[-1]): {"zipmap": False}},
        target_opset={"": OPSET, "ai.onnx.ml": ML_OPSET},
    )
    model.ir_version = IR_VERSION
    onnx.save(model, folder / FLOAT_GRAPH)
