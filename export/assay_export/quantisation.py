"""Stores a transformer's weights as int8, for all its graphs to share.

Fitting ends by rounding the weights to this grid. Storing them then loses nothing, so the float
graph is the fitted model, and the int8 graph differs only by rounding its activations.
"""

import copy
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx.helper import make_node, make_opsetid

from assay_export.opset import CONTRIB

# Seven bits: without VNNI, x86 sums pairs of 8-bit products in 16 bits, which full-range weights
# overflow. Embeddings are only looked up, and get all eight.
_LEVELS = {"MatMul": 63, "Gather": 127}


def round_weights(module: torch.nn.Module) -> None:
    for layer in module.modules():
        if isinstance(layer, torch.nn.Linear | torch.nn.Embedding):
            steps, scales = on_grid(layer)
            layer.weight.data = torch.from_numpy(steps * scales)


def on_grid(
    layer: torch.nn.Linear | torch.nn.Embedding,
) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    levels = _LEVELS["MatMul" if isinstance(layer, torch.nn.Linear) else "Gather"]
    return _to_grid(layer.weight.detach().numpy(), levels)


def float_and_int8(model: onnx.ModelProto) -> tuple[onnx.ModelProto, onnx.ModelProto]:
    """Two forms of a traced graph."""
    stored = _store_as_int8(model.graph)
    as_float, as_int8 = copy.deepcopy(model), model
    for variant in (as_float, as_int8):
        nodes = [
            replacement
            for node in variant.graph.node
            for replacement in _rewritten(node, stored, int8=variant is as_int8)
        ]
        del variant.graph.node[:]
        variant.graph.node.extend(nodes)
    as_int8.opset_import.append(make_opsetid(CONTRIB, 1))
    as_int8.graph.initializer.extend(
        onnx.numpy_helper.from_array(value, name)
        for name, value in (("last_axis", np.array([-1])), ("tiny", np.array(1e-12, np.float32)))
    )
    return as_float, as_int8


def _to_grid(rows: NDArray[Any], levels: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole steps, and one scale a row."""
    scales = np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1e-12) / np.float32(levels)
    return np.round(rows / scales).astype(np.int8), scales.astype(np.float32)


def _weight_of(node: onnx.NodeProto) -> str | None:
    if node.op_type == "MatMul":
        return str(node.input[1])
    if node.op_type == "Gather" and not any(attribute.i for attribute in node.attribute):
        return str(node.input[0])
    return None


def _store_as_int8(graph: onnx.GraphProto) -> set[str]:
    """Replace each weight that lies on the grid by its steps and scales. Give their names."""
    uses: dict[str, set[str]] = {}
    for node in graph.node:
        for name in node.input:
            uses.setdefault(name, set()).add(node.op_type if name == _weight_of(node) else "other")
    stored = set()
    for tensor in list(graph.initializer):
        use, *others = uses.get(tensor.name, {"other"})
        is_matrix = len(tensor.dims) == 2 and tensor.data_type == onnx.TensorProto.FLOAT
        if others or use == "other" or not is_matrix:
            continue
        weight = onnx.numpy_helper.to_array(tensor)
        rows = weight.T if use == "MatMul" else weight
        steps, scales = _to_grid(rows, _LEVELS[use])
        if not np.allclose(steps * scales, rows, rtol=1e-5, atol=1e-9):
            continue
        if use == "MatMul":
            steps, scales = steps.T, scales.ravel()
        stored.add(tensor.name)
        graph.initializer.append(onnx.numpy_helper.from_array(scales, f"{tensor.name}.scales"))
        tensor.CopyFrom(onnx.numpy_helper.from_array(steps, tensor.name))
    return stored


def _rewritten(node: onnx.NodeProto, stored: set[str], *, int8: bool) -> list[onnx.NodeProto]:
    weight = _weight_of(node)
    if weight not in stored:
        return [node]
    scales, output = f"{weight}.scales", node.output[0]
    steps, wide, scale, restored = (f"{output}.{part}" for part in ("q", "f", "s", "w"))
    if node.op_type == "Gather":
        return [
            make_node("Gather", [weight, node.input[1]], [steps]),
            make_node("Gather", [scales, node.input[1]], [scale]),
            make_node("Cast", [steps], [wide], to=onnx.TensorProto.FLOAT),
            make_node("Mul", [wide, scale], [output]),
        ]
    if int8:
        return _int8_product(node.input[0], weight, scales, output)
    # ONNX Runtime folds the first two into a float constant when it loads the graph.
    return [
        make_node("Cast", [weight], [wide], to=onnx.TensorProto.FLOAT),
        make_node("Mul", [wide, scales], [restored]),
        make_node("MatMul", [node.input[0], restored], [output]),
    ]


def _int8_product(source: str, weight: str, scales: str, output: str) -> list[onnx.NodeProto]:
    """Scale each token's vector to a peak of one, multiply in int8, and scale back.

    The operator has one scale for its whole input. Left to that, a few tokens with large values
    take most of the range, and the logit's error is five times as large.
    """
    size, peak, safe, unit, product = (f"{output}.{part}" for part in "abcde")
    return [
        make_node("Abs", [source], [size]),
        make_node("ReduceMax", [size, "last_axis"], [peak]),
        make_node("Max", [peak, "tiny"], [safe]),
        make_node("Div", [source, safe], [unit]),
        make_node("DynamicQuantizeMatMul", [unit, weight, scales], [product], domain=CONTRIB),
        make_node("Mul", [product, safe], [output]),
    ]
