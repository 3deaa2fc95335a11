"""The graph of a linear model over hashed n-grams.

It takes ids and offsets, so the sparse matrix that training needs is never built.
"""

from pathlib import Path

import numpy as np
import onnx

from assay.arrays import Floats
from assay.bundle import FLOAT_GRAPH
from assay_export.opset import IR_VERSION, OPSET

# Each text's sums are differences of one running sum. In double precision, what the texts
# before it leave in that difference is far below what float32 can show.
_GRAPH = f"""
<ir_version: {IR_VERSION}, opset_import: ["" : {OPSET}]>
ngram (int32[lengths, bytes] ids, int64[bounds] offsets) => (double[items] logits)
<int64[1] first = {{0}}, int64[1] second = {{1}}, int64[1] last = {{-1}},
 int64[1] end = {{{2**62}}}, int64 along_bytes = {{0}}, double one = {{1}}, double tiny = {{1e-12}}>
{{
    found = Gather(table, ids)
    by_byte = ReduceSum <keepdims = 0> (found, first)
    wide = Cast <to = 11> (by_byte)
    running = CumSum(wide, along_bytes)
    origin = Constant <value = double[1, 2] {{0, 0}}> ()
    from_origin = Concat <axis = 0> (origin, running)
    at_offsets = Gather(from_origin, offsets)
    before = Slice(at_offsets, first, last)
    after = Slice(at_offsets, second, end)
    sums = Sub(after, before)
    dot_column, squares_column = Split <axis = 1, num_outputs = 2> (sums)
    dot = Squeeze(dot_column, second)
    squares = Squeeze(squares_column, second)

    starts = Slice(offsets, first, last)
    ends = Slice(offsets, second, end)
    size = Sub(ends, starts)
    wide_size = Cast <to = 11> (size)
    fraction = Div(wide_size, passage_bytes)
    passages = Max(fraction, one)
    spread = Mul(squares, passages)
    safe = Max(spread, tiny)
    norm = Sqrt(safe)
    margin = Div(dot, norm)
    logits = Add(margin, bias)
}}
"""


def write_ngram_graph(
    folder: Path, scales: Floats, coefficients: Floats, bias: float, passage_bytes: int
) -> None:
    """logit = bias + sum(scale * coefficient) / sqrt(sum(scale ** 2) * passages)"""
    model = onnx.parser.parse_model(_GRAPH)
    constants = {
        "table": np.column_stack([scales * coefficients, scales**2]).astype(np.float32),
        "bias": bias,
        "passage_bytes": float(passage_bytes),
    }
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()
    )
    onnx.save(model, folder / FLOAT_GRAPH)
