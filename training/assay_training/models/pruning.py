"""Cuts a BERT down to its first layers, and to the feed-forward units that matter most."""

import copy
from typing import Any

import torch

from assay.arrays import Tensors

_RIDGE = 1.0


def pruned(body: Any, layers: int, units: int, sample: Tensors) -> Any:
    """A copy. `sample` has passages on which the units are compared."""
    body = copy.deepcopy(body)
    body.encoder.layer = body.encoder.layer[:layers]
    body.config.num_hidden_layers = len(body.encoder.layer)
    body.config.intermediate_size = units = min(units, body.config.intermediate_size)
    with torch.no_grad():
        for layer in body.encoder.layer:
            up, down = layer.intermediate.dense, layer.output.dense
            active = _outputs_of(layer.intermediate, body, sample)
            kept = (active.std(dim=0) * down.weight.norm(dim=0)).topk(units).indices
            layer.intermediate.dense = _linear(up.weight[kept], up.bias[kept])
            # The units that stay make up for the others, as far as they can.
            layer.output.dense = least_squares(active[:, kept], down(active))
    return body


def least_squares(inputs: torch.Tensor, outputs: torch.Tensor) -> torch.nn.Linear:
    rows = torch.nn.functional.pad(inputs, (0, 1), value=1).double()
    ridge = _RIDGE * torch.eye(rows.shape[1])
    solution = torch.linalg.solve(rows.T @ rows + ridge, rows.T @ outputs.double()).float()
    return _linear(solution[:-1].T, solution[-1])


def _outputs_of(part: torch.nn.Module, body: Any, sample: Tensors) -> torch.Tensor:
    """A row for each token."""
    batch = {name: torch.from_numpy(tensor) for name, tensor in sample.items()}
    seen: list[torch.Tensor] = []
    with part.register_forward_hook(lambda _part, _inputs, outputs: seen.append(outputs)):
        body(**batch)
    return seen[0][batch["attention_mask"].bool()]


def _linear(weight: torch.Tensor, bias: torch.Tensor) -> torch.nn.Linear:
    layer = torch.nn.Linear(weight.shape[1], weight.shape[0])
    layer.load_state_dict({"weight": weight, "bias": bias})
    return layer
