"""The graphs of a transformer, through torch's exporter."""

import logging
import warnings
from pathlib import Path

import onnx
import onnxscript.optimizer
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass

from assay.graphs import FLOAT_GRAPH, INT8_GRAPH
from assay_export.opset import IR_VERSION, OPSET
from assay_export.quantisation import float_and_int8

WEIGHTS_FILE = "weights.bin"
# Shapes and axes must stay in the graph, where shape inference can read them.
_SMALLEST_SHARED_BYTES = 1024
_ALIGNMENT = 64


def write_torch_graphs(folder: Path, module: torch.nn.Module) -> None:
    """Write a float graph for CUDA and an int8 graph for CPUs, over one file of weights."""
    graphs = dict(zip((FLOAT_GRAPH, INT8_GRAPH), float_and_int8(_export(module)), strict=True))
    offsets: dict[str, int] = {}
    with (folder / WEIGHTS_FILE).open("wb") as weights:
        for name, model in graphs.items():
            for tensor in model.graph.initializer:
                size = len(tensor.raw_data)
                if size < _SMALLEST_SHARED_BYTES:
                    continue
                if tensor.name not in offsets:
                    offsets[tensor.name] = weights.tell()
                    weights.write(tensor.raw_data + bytes(-size % _ALIGNMENT))
                onnx.external_data_helper.set_external_data(
                    tensor, WEIGHTS_FILE, offsets[tensor.name], size
                )
                tensor.ClearField("raw_data")
            (folder / name).write_bytes(model.SerializeToString())


def _export(module: torch.nn.Module) -> onnx.ModelProto:
    # The example has padding, or the exporter may trace a path that ignores the mask.
    mask = torch.tensor([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]])
    axes = {0: "passages", 1: "tokens"}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.cpu().eval(),
            (mask * 3, mask),
            input_names=["input_ids", "attention_mask"],
            output_names=["logits"],
            dynamic_shapes=(axes, axes),
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    # Fold each weight's transpose, whatever its size, so that MatMul reads the weight itself.
    onnxscript.optimizer.optimize(program.model, input_size_limit=2**31, output_size_limit=2**31)
    # The exporter records stack traces, with the paths of the machine that it ran on.
    ClearMetadataAndDocStringPass()(program.model)
    model: onnx.ModelProto = program.model_proto
    del model.graph.value_info[:]
    model.ir_version = IR_VERSION
    return model
