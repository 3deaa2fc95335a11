"""Writes a transformer's graphs, over one file of weights."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnx

from assay.graphs import FLOAT_GRAPH, HALF_GRAPH, INT8_GRAPH, Form
from assay_export.bert_graph import bert_graph, is_bert

WEIGHTS_FILE = "weights.bin"
_FILES: dict[Form, str] = {"float": FLOAT_GRAPH, "int8": INT8_GRAPH, "half": HALF_GRAPH}
# Shapes and axes must stay in the graph, where shape inference can read them.
_SMALLEST_SHARED_BYTES = 1024
_ALIGNMENT = 64


def write_torch_graphs(folder: Path, module: Any) -> None:
    """`module` pools the vectors of its `body`, by their mean unless it has another `pooling`.

    If it has a linear `head`, that turns the result into one logit.
    """
    module.cpu().eval()
    if is_bert(module.body):
        pooling, head = getattr(module, "pooling", "mean"), getattr(module, "head", None)
        graphs = {form: bert_graph(module.body, pooling, head, form) for form in _FILES}
    else:
        # Importing torch's exporter takes seconds.
        from assay_export.traced_graph import traced_graphs  # noqa: PLC0415

        graphs = traced_graphs(module)
    _save(folder, graphs)


def _save(folder: Path, graphs: Mapping[Form, onnx.ModelProto]) -> None:
    offsets: dict[bytes, int] = {}
    with (folder / WEIGHTS_FILE).open("wb") as weights:
        for form, model in graphs.items():
            for tensor in model.graph.initializer:
                if len(data := tensor.raw_data) < _SMALLEST_SHARED_BYTES:
                    continue
                if data not in offsets:
                    offsets[data] = weights.tell()
                    weights.write(data + bytes(-len(data) % _ALIGNMENT))
                onnx.external_data_helper.set_external_data(
                    tensor, WEIGHTS_FILE, offsets[data], len(data)
                )
                tensor.ClearField("raw_data")
            (folder / _FILES[form]).write_bytes(model.SerializeToString())
