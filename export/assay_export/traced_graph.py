"""The graphs of any other transformer than BERT's kin, through torch's exporter."""

import logging
import warnings

import onnx
import onnxscript.optimizer
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass

from assay.graphs import Form
from assay_export.opset import IR_VERSION, OPSET
from assay_export.quantisation import float_and_int8


def traced_graphs(module: torch.nn.Module) -> dict[Form, onnx.ModelProto]:
    as_float, as_int8 = float_and_int8(_export(module))
    return {"float": as_float, "int8": as_int8}


def _export(module: torch.nn.Module) -> onnx.ModelProto:
    # The example has padding, or the exporter may trace a path that ignores the mask.
    mask = torch.tensor([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]])
    axes = {0: "passages", 1: "tokens"}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module,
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
