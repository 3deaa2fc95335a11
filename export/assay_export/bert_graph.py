"""The graphs of BERT and its close kin, written from their weights with fused operators.

A traced graph spells attention out, and works out shapes in nodes that CUDA leaves to the CPU.
These have neither. They also come in half precision, and their int8 form can take a batch.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper

from assay.graphs import Form
from assay_export.draft import Draft
from assay_export.opset import CONTRIB, IR_VERSION, OPSET
from assay_export.quantisation import on_grid


class _Grid(NamedTuple):
    """How a token's values, divided by their peak, are rounded to unsigned bytes."""

    zero: int
    least_peak: float


_SIGNED = _Grid(128, 1e-12)
# GELU gives nothing below -0.17. With a peak of 1.19 or more, 32 steps below zero hold that.
_AFTER_GELU = _Grid(32, 1.19)


class _Layer[T](NamedTuple):
    query: T
    key: T
    value: T
    mix: T
    first_norm: T
    widen: T
    narrow: T
    second_norm: T


_BERT = (
    "encoder.layer",
    _Layer(
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
        "attention.output.LayerNorm",
        "intermediate.dense",
        "output.dense",
        "output.LayerNorm",
    ),
)
_DISTILBERT = (
    "transformer.layer",
    _Layer(
        "attention.q_lin",
        "attention.k_lin",
        "attention.v_lin",
        "attention.out_lin",
        "sa_layer_norm",
        "ffn.lin1",
        "ffn.lin2",
        "output_layer_norm",
    ),
)
# For each `model_type`, where its layers are, and what their parts are called.
_LAYOUTS = {
    "bert": _BERT,
    "camembert": _BERT,
    "distilbert": _DISTILBERT,
    "roberta": _BERT,
    "xlm-roberta": _BERT,
}


def is_bert(body: Any) -> bool:
    config = body.config
    return (
        config.model_type in _LAYOUTS
        and getattr(config, "hidden_act", getattr(config, "activation", None)) == "gelu"
        and not getattr(config, "is_decoder", False)
    )


def bert_graph(
    body: Any, pooling: str, head: torch.nn.Linear | None, form: Form
) -> onnx.ModelProto:
    """The int8 form takes no mask: its rows must be of one length, and unpadded."""
    op = _BertDraft(form)
    ids = op.input("input_ids", np.int64, None, None)
    mask = None if form == "int8" else op.input("attention_mask", np.int64, None, None)
    # Of the masks that attention takes, CUDA's fused kernels and its plain one all read this.
    lengths = [op.lengths(mask)] if mask else []

    tokens = op.embedded(ids, body.embeddings)
    place, parts = _LAYOUTS[body.config.model_type]
    for module in body.get_submodule(place):
        layer = _Layer(*map(module.get_submodule, parts))
        tokens = op.through_layer(tokens, layer, body.config.num_attention_heads, lengths)

    pooled = op.pooled(op.widened(tokens), pooling, mask)
    if head is None:
        return op.model(pooled)
    logits = op("Add", op("MatMul", pooled, _array(head.weight).T), _array(head.bias))
    return op.model(op("Squeeze", logits, [1]))


class _BertDraft(Draft):
    """ONNX Runtime folds every operator on constants when it loads the graph.

    So each form can start from the same stored weights, and convert them as it needs.
    """

    def __init__(self, form: Form) -> None:
        super().__init__()
        self._form = form

    def model(self, output: str) -> onnx.ModelProto:
        self._graph.output.append(
            helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None)
        )
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(CONTRIB, 1)]
        return helper.make_model(self._graph, opset_imports=opsets, ir_version=IR_VERSION)

    def narrowed(self, value: str | NDArray[Any]) -> str | NDArray[Any]:
        """From float to the precision that the layers work in."""
        return self.cast(value, np.float16) if self._form == "half" else value

    def widened(self, value: str) -> str:
        return self.cast(value, np.float32) if self._form == "half" else value

    def lengths(self, mask: str) -> str:
        return self("Gather", self("CumSum", self.cast(mask, np.int32), 1), -1, axis=1)

    def embedded(self, ids: str, embeddings: Any) -> str:
        # RoBERTa counts positions on from its padding's id, and skips the padding. BERT counts
        # from 0 and skips nothing, as RoBERTa would if that id were -1.
        skipped = getattr(embeddings, "padding_idx", -1)
        counted = self.cast(self("Not", self("Equal", ids, skipped)), np.int64)
        positions = self("Add", self("Mul", self("CumSum", counted, 1), counted), skipped)
        vectors = self(
            "Add",
            self._looked_up(ids, embeddings.word_embeddings),
            self._looked_up(positions, embeddings.position_embeddings),
        )
        if types := getattr(embeddings, "token_type_embeddings", None):
            vectors = self("Add", vectors, _array(types.weight)[0])
        return self._normalised(str(self.narrowed(vectors)), embeddings.LayerNorm)

    def through_layer(
        self, tokens: str, layer: _Layer[Any], heads: int, lengths: Sequence[str]
    ) -> str:
        projections = layer.query, layer.key, layer.value
        attended = self(
            "MultiHeadAttention",
            *self._products(tokens, projections),
            self.narrowed(np.concatenate([_array(linear.bias) for linear in projections])),
            *lengths,
            num_heads=heads,
            domain=CONTRIB,
        )
        [mixed] = self._products(attended, [layer.mix])
        tokens = self._normalised(self._added(tokens, mixed, layer.mix), layer.first_norm)
        [wide] = self._products(tokens, [layer.widen])
        wide = self("BiasGelu", wide, self._vector(layer.widen.bias), domain=CONTRIB)
        [narrow] = self._products(wide, [layer.narrow], _AFTER_GELU)
        return self._normalised(self._added(tokens, narrow, layer.narrow), layer.second_norm)

    def pooled(self, tokens: str, pooling: str, mask: str | None) -> str:
        if pooling == "first":
            return self("Gather", tokens, 0, axis=1)
        if mask is None:
            return self("ReduceMean", tokens, [1], keepdims=0)
        counted = self("Unsqueeze", self.cast(mask, np.float32), [1])
        sums = self("Squeeze", self("MatMul", counted, tokens), [1])
        return self("Div", sums, self("Unsqueeze", self.cast(self.lengths(mask), np.float32), [1]))

    def _vector(self, weights: torch.Tensor) -> str | NDArray[Any]:
        return self.narrowed(_array(weights))

    def _looked_up(self, ids: str, table: torch.nn.Embedding) -> str:
        steps, scales = on_grid(table)
        rows = self.cast(self("Gather", steps, ids), np.float32)
        return self("Mul", rows, self("Gather", scales, ids))

    def _normalised(self, tokens: str, norm: torch.nn.LayerNorm) -> str:
        scale, shift = self._vector(norm.weight), self._vector(norm.bias)
        return self("LayerNormalization", tokens, scale, shift, epsilon=norm.eps)

    def _added(self, tokens: str, product: str, linear: torch.nn.Linear) -> str:
        return self("Add", self("Add", product, self._vector(linear.bias)), tokens)

    def _products(
        self, tokens: str, linears: Sequence[torch.nn.Linear], grid: _Grid = _SIGNED
    ) -> list[str]:
        """Without their biases, which the next operator adds."""
        weights = [(steps.T, scales.ravel()) for steps, scales in map(on_grid, linears)]
        if self._form != "int8":
            restored = (self("Mul", self.cast(w, np.float32), scales) for w, scales in weights)
            return [self("MatMul", tokens, self.narrowed(matrix)) for matrix in restored]
        # Each token is scaled by its own peak and rounded on a fixed grid, and sums of integers
        # are exact. So nothing here depends on the other rows of the call.
        sizes = self("Abs", tokens) if grid is _SIGNED else tokens
        peaks = self("Max", self("ReduceMax", sizes, [-1]), np.float32(grid.least_peak))
        step, zero = np.float32(1 / (255 - grid.zero)), np.uint8(grid.zero)
        rounded = self("QuantizeLinear", self("Div", tokens, peaks), step, zero)
        products = (
            self("MatMulIntegerToFloat", rounded, steps, step, scales, zero, domain=CONTRIB)
            for steps, scales in weights
        )
        return [self("Mul", product, peaks) for product in products]


def _array(weights: torch.Tensor) -> NDArray[np.float32]:
    return weights.detach().numpy()
