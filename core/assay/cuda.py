"""Runs a transformer on an NVIDIA GPU."""

import ctypes
import re
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from assay.arrays import Indices, Tensors
from assay.errors import DeviceError
from assay.graphs import CPU, TransformerGraph, graph_file, session_options
from assay.passages import in_row_order, of_equal_length, take_passages

PROVIDER = "CUDAExecutionProvider"
# TF32 keeps ten bits of mantissa, and would round what a graph means to keep in float.
_PROVIDERS = [(PROVIDER, {"use_tf32": "0"}), CPU]
_DEVICE = "cuda"
_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_INSTALL = 'pip install ".[gpu]"'
_OR = "Or use --device cpu"
# A passage is padded to the first of these that holds it. Tensor cores like multiples of eight.
_WIDTHS = (16, 32, 48, 64, 96, 128, 192, 256, 384)
_TOKENS_PER_CALL = 8_192
# ONNX Runtime has no error type for it. These are the words of its arena when the driver refuses
# and when a limit is set, of CUDA, and of cuBLAS and cuDNN.
_OUT_OF_MEMORY = re.compile(
    "Failed to allocate memory|Available memory of|out of memory"
    "|ALLOC(ATION)?_FAILED|resource allocation failed"
)
# What a library said, amid the C++ signatures around it.
_CAUSE = re.compile(r"\w+ failure \d+: [^;]*")


def require_gpu() -> None:
    if PROVIDER not in onnxruntime.get_available_providers():
        raise DeviceError(
            "this build of ONNX Runtime has no CUDA support. On x86-64 Linux or Windows, "
            f"uninstall onnxruntime and onnxruntime-gpu, then run {_INSTALL}. {_OR}"
        )
    # The provider is listed on machines with no GPU too. Asking the driver is quick and quiet.
    try:
        driver = ctypes.CDLL(_DRIVER)
    except OSError as error:
        raise DeviceError(
            f"no NVIDIA driver was found. Install one for CUDA 13, then run {_INSTALL}. {_OR}"
        ) from error
    if driver.cuInit(0) != 0:
        raise DeviceError(
            "the NVIDIA driver found no usable GPU. "
            f"Check nvidia-smi and CUDA_VISIBLE_DEVICES. {_OR}"
        )


class CudaGraph:
    """Runs each passage in a call whose shape follows from that passage's length alone.

    cuBLAS chooses its kernels by shape, and in half precision they round differently. With rows
    and width fixed for each bucket of lengths, a score does not depend on its batch mates.
    """

    def __init__(self, folder: Path, max_tokens: int) -> None:
        self.path = graph_file(folder, "half")
        self._widths = np.array([*(width for width in _WIDTHS if width < max_tokens), max_tokens])
        # A bucket's buffers serve one call at a time.
        self._lock = threading.Lock()
        with _as_device_errors():
            self._session = _open_session(self.path)
            self._buckets = {
                width: _Bucket(self._session, width) for width in self._widths.tolist()
            }
            # The memory that scoring needs is taken now, so a GPU that lacks it fails at the start.
            for bucket in reversed(self._buckets.values()):
                bucket.run()
        # For the passages whose numbers are too large for half precision, which are counted.
        self._on_cpu = TransformerGraph(folder, threads=1)
        self.overflows = 0

    def __call__(self, tensors: Tensors) -> NDArray[Any]:
        lengths = tensors["attention_mask"].sum(axis=1)
        widths = self._widths[np.searchsorted(self._widths, lengths)]
        groups = of_equal_length(widths, _TOKENS_PER_CALL)
        outputs = []
        for rows in groups:
            bucket = self._buckets[widths[rows[0]]]
            with self._lock, _as_device_errors():
                bucket.fill(tensors, rows)
                outputs.append(bucket.run()[: len(rows)])
        found = in_row_order(outputs, groups)
        # NaN would pass for an expert that did not run. An error would come back on each retry.
        if len(overflowed := np.flatnonzero(~np.isfinite(found))):
            self.overflows += len(overflowed)
            found[overflowed] = self._on_cpu(take_passages(tensors, overflowed))
        return found

    def operators(self) -> tuple[Counter[str], Counter[str]]:
        """Those of the nodes on the GPU, and those of the nodes that were left to the CPU."""
        placed: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
        for part in self._session.get_provider_graph_assignment_info():
            placed[part.ep_name == PROVIDER].update(node.op_type for node in part.get_nodes())
        return placed[True], placed[False]


class _Bucket:
    """Buffers of one shape, which stay on the GPU and bound to the graph."""

    def __init__(self, session: onnxruntime.InferenceSession, width: int) -> None:
        self._session, self._binding = session, session.io_binding()
        # A row that no passage fills keeps one token or more. Attention to none would give NaN.
        self._host = {
            one.name: np.ones((_TOKENS_PER_CALL // width, width), np.int64)
            for one in session.get_inputs()
        }
        self._inputs = {
            name: onnxruntime.OrtValue.ortvalue_from_numpy(array.copy(), _DEVICE)
            for name, array in self._host.items()
        }
        for name, value in self._inputs.items():
            self._binding.bind_ortvalue_input(name, value)
        # The first run makes this buffer, and later ones write to it.
        self._binding.bind_output(session.get_outputs()[0].name, _DEVICE)

    def fill(self, tensors: Tensors, rows: Indices) -> None:
        for name, host in self._host.items():
            given = tensors[name][rows, : host.shape[1]]
            host[: len(rows)] = 0
            host[: len(rows), : given.shape[1]] = given
            self._inputs[name].update_inplace(host)

    def run(self) -> NDArray[Any]:
        # The copies to the GPU are on another stream than the graph's.
        self._binding.synchronize_inputs()
        self._session.run_with_iobinding(self._binding)
        return np.array(self._binding.copy_outputs_to_cpu()[0])


def _open_session(path: Path) -> onnxruntime.InferenceSession:
    options = session_options()
    # With it, a shape's second run would ask for one more block of memory.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    # It would print each error with its C++ signatures, and then raise it.
    options.log_severity_level = 4
    # Both report with print(), and standard output is for results.
    with redirect_stdout(sys.stderr):
        onnxruntime.preload_dlls()
        session = onnxruntime.InferenceSession(path, options, _PROVIDERS, enable_fallback=False)
    # Where CUDA does not load, the session falls back to the CPU without an error.
    if PROVIDER not in session.get_providers():
        raise DeviceError(f"the CUDA 13 libraries did not load. Run {_INSTALL}. {_OR}")
    return session


@contextmanager
def _as_device_errors() -> Iterator[None]:
    try:
        yield
    except DeviceError:
        raise
    # ONNX Runtime's errors have no base of their own. None quotes an input's values.
    except Exception as error:
        if _OUT_OF_MEMORY.search(str(error)):
            raise DeviceError(
                "the GPU ran out of memory. Stop what else uses it (nvidia-smi lists that), "
                "run fewer workers, or use --device cpu"
            ) from error
        cause = _CAUSE.search(text := " ".join(str(error).split()))
        raise DeviceError(
            f"the GPU failed ({cause[0].strip() if cause else text}). "
            f"Check nvidia-smi, that the driver is for CUDA 13, and that {_INSTALL} was run. {_OR}"
        ) from error
