"""Runs ONNX graphs on the CPU."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from assay.arrays import Tensors
from assay.machine import usable_cores
from assay.passages import in_row_order, of_equal_length

# The precisions in which a transformer is written, from one file of weights.
type Form = Literal["float", "int8", "half"]

FLOAT_GRAPH = "float.onnx"
INT8_GRAPH = "int8.onnx"
HALF_GRAPH = "half.onnx"
CPU = "CPUExecutionProvider"
# Enough to share the fixed cost of a call. More would only leave the cache, and take memory.
_TOKENS_PER_CALL = 384


def graph_file(folder: Path, form: Form) -> Path:
    """Export leaves out a form that it cannot write faithfully. The float graph is always there."""
    path = folder / f"{form}.onnx"
    return path if path.exists() else folder / FLOAT_GRAPH


def session_options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    # A fixed order of summation on every machine. Cores are used across rows instead.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # On a CPU, the fused operator takes several times as long as the two that it replaces.
    options.add_session_config_entry(
        "optimization.disable_specified_optimizers", "SkipLayerNormFusion"
    )
    return options


class Graph:
    def __init__(self, source: Path | bytes, *, output: int = -1) -> None:
        self._session = onnxruntime.InferenceSession(
            source, session_options(), providers=[CPU], enable_fallback=False
        )
        self.inputs = [one.name for one in self._session.get_inputs()]
        # scikit-learn's graphs give a label first, then the probabilities.
        self._outputs = [self._session.get_outputs()[output].name]

    def __call__(self, tensors: Tensors) -> NDArray[Any]:
        return np.asarray(self._session.run(self._outputs, tensors)[0])


class TransformerGraph:
    """Runs a transformer on passages of equal length, so that none is padded for another."""

    def __init__(self, folder: Path, form: Form = "int8", threads: int | None = None) -> None:
        path = graph_file(folder, form)
        self._graph = Graph(path)
        # A traced int8 graph, which is the kind that takes a mask, has one scale for its whole
        # input. Only one row a call keeps an item's score independent of its batch mates.
        is_traced_int8 = path.name == INT8_GRAPH and "attention_mask" in self._graph.inputs
        self._tokens = 1 if is_traced_int8 else _TOKENS_PER_CALL
        self._threads = threads or usable_cores()
        self._pool = (
            ThreadPoolExecutor(self._threads - 1, thread_name_prefix="assay-encoder")
            if self._threads > 1
            else None
        )

    def __call__(self, tensors: Tensors) -> NDArray[Any]:
        lengths = tensors["attention_mask"].sum(axis=1)
        tokens = min(self._tokens, int(lengths.sum()) // self._threads)
        groups = of_equal_length(lengths, tokens)
        outputs: list[Any] = [None] * len(groups)
        # Longest first, so that the threads finish together. Each takes the next that is left.
        waiting = list(enumerate(groups))

        def work() -> None:
            for place, rows in _popped(waiting):
                width = lengths[rows[0]]
                outputs[place] = self._graph(
                    {name: tensors[name][rows, :width] for name in self._graph.inputs}
                )

        others = min(self._threads, len(groups)) - 1
        helpers = [self._pool.submit(work) for _ in range(others)] if self._pool else []
        work()
        for helper in helpers:
            # One that has not begun is queued behind another call's work, and has none left.
            if not helper.cancel():
                helper.result()
        return in_row_order(outputs, groups)


def _popped[T](stack: list[T]) -> Iterator[T]:
    """Until it is empty. Threads may share the stack."""
    with suppress(IndexError):
        while True:
            yield stack.pop()
