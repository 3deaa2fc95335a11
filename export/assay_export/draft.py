"""A graph that is written one operator at a time."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike
from onnx import helper

from assay.arrays import Indices
from assay.graphs import FLOAT_GRAPH
from assay_export.opset import IR_VERSION, ML_OPSET, OPSET

_ML = "ai.onnx.ml"


class Draft:
    """Values go by their names. An argument that is not a name becomes a constant."""

    def __init__(self) -> None:
        self._graph = onnx.GraphProto(name="expert")

    def input(self, name: str, dtype: DTypeLike, *shape: int | None) -> str:
        self._graph.input.append(helper.make_tensor_value_info(name, _element(dtype), shape))
        return name

    def __call__(
        self, operator: str, *inputs: str | ArrayLike, outputs: int = 1, **attributes: Any
    ) -> str:
        """The name of the operator's first output."""
        names = [f"{operator}_{len(self._graph.node)}_{number}" for number in range(outputs)]
        given = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._graph.node.append(helper.make_node(operator, given, names, **attributes))
        return names[0]

    def cast(self, value: str | ArrayLike, dtype: DTypeLike) -> str:
        return self("Cast", value, to=_element(dtype))

    def zeros(self, shape: str, dtype: DTypeLike) -> str:
        return self("Expand", np.zeros((), dtype), shape)

    def sums(self, values: str, places: str, size: str, dtype: DTypeLike = np.float64) -> str:
        """NumPy's `bincount(places, values, size)`."""
        return self("ScatterElements", self.zeros(size, dtype), places, values, reduction="add")

    def look_up(self, ids: str, keys: Indices) -> str:
        """The place of each id among `keys`, or `len(keys)`."""
        table = {"keys_int64s": keys.tolist(), "values_int64s": list(range(len(keys)))}
        return self("LabelEncoder", ids, outputs=1, domain=_ML, default_int64=len(keys), **table)

    def through(self, model: onnx.ModelProto, value: str) -> str:
        """The last output of another graph, with `value` as its input."""
        graph = onnx.compose.add_prefix_graph(model.graph, "inner_")
        self._graph.node.append(helper.make_node("Identity", [value], [graph.input[0].name]))
        self._graph.node.extend(graph.node)
        self._graph.initializer.extend(graph.initializer)
        return str(graph.output[-1].name)

    def save(self, folder: Path, output: str) -> None:
        value = self.cast(output, np.float64)
        self._graph.output.append(helper.make_tensor_value_info(value, _element(np.float64), None))
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(_ML, ML_OPSET)]
        model = helper.make_model(self._graph, opset_imports=opsets, ir_version=IR_VERSION)
        onnx.save(model, folder / FLOAT_GRAPH)

    def _constant(self, value: ArrayLike) -> str:
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(onnx.numpy_helper.from_array(np.asarray(value), name))
        return name


def _element(dtype: DTypeLike) -> int:
    return int(helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))
