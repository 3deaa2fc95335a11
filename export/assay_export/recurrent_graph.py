"""The graph of an LSTM or a GRU, through ONNX's own operators."""

from pathlib import Path

import numpy as np
import torch

from assay.arrays import Indices
from assay_export.draft import Draft

# Where each of ONNX's gates stands among torch's.
_GATES = {"LSTM": [0, 3, 1, 2], "GRU": [1, 0, 2]}


def write_recurrent_graph(
    folder: Path,
    keys: Indices,
    vectors: torch.Tensor,
    cell: torch.nn.RNNBase,
    head: torch.nn.Linear,
) -> None:
    """`vectors` has a row for each key, and a last one for all other ids."""
    op, hidden = Draft(), cell.hidden_size
    ids, mask = (op.input(name, np.int64, None, None) for name in ("input_ids", "attention_mask"))
    steps = op("Gather", vectors.detach().numpy(), op.look_up(op("Transpose", ids), keys))
    inward, onward, *biases = (
        np.concatenate([gates[place] for place in _GATES[cell.mode]])[None]
        for weights in cell.parameters()
        for gates in [np.split(weights.detach().numpy(), len(_GATES[cell.mode]))]
    )
    options = {"linear_before_reset": 1} if cell.mode == "GRU" else {}
    states = op(cell.mode, steps, inward, onward, np.hstack(biases), hidden_size=hidden, **options)
    is_word = op("Unsqueeze", op.cast(op("Transpose", mask), np.bool_), [1, 3])
    peaks = op("ReduceMax", op("Where", is_word, states, np.float32(-1)), [0, 1], keepdims=0)
    weights, bias = (tensor.detach().numpy()[0] for tensor in head.parameters())
    op.save(folder, op("Add", op("MatMul", peaks, weights), bias))
