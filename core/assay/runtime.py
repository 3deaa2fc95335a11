"""Runs a bundle's graphs with ONNX Runtime, on a CPU or on CUDA."""

import ctypes
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from assay.arrays import Indices, Tensors
from assay.bundle import FLOAT_GRAPH, INT8_GRAPH, ExpertSpec, Manifest
from assay.errors import DeviceError
from assay.expert import Expert, Predictor
from assay.features.tokens import Tokens, by_length, take_passages

Device: TypeAlias = Literal["auto", "cpu", "cuda"]

_CPU = "CPUExecutionProvider"
_CUDA = "CUDAExecutionProvider"
_CUDA_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_PASSAGES_PER_CALL = 128


class Placement(NamedTuple):
    """The device in use, and why."""

    device: Literal["cpu", "cuda"]
    reason: str

    def __str__(self) -> str:
        return f"{self.device} ({self.reason})"


def load_experts(
    folder: Path, manifest: Manifest, device: Device
) -> tuple[dict[str, Expert], Placement]:
    if device not in get_args(Device):
        raise DeviceError(f"unknown device {device!r}. Use auto, cpu or cuda")
    placement = Placement("cpu", "as asked")
    if device != "cpu":
        try:
            reason = "as asked" if device == "cuda" else "CUDA loaded"
            return _load_on_cuda(folder, manifest), Placement("cuda", reason)
        except DeviceError as error:
            if device == "cuda":
                raise DeviceError(
                    f"cannot use CUDA: {error}. It needs an NVIDIA driver for CUDA 13, and the "
                    'libraries of the gpu extra: pip install ".[gpu]". Or use --device cpu'
                ) from error
            placement = Placement("cpu", str(error))
    experts = {name: load_expert(folder / name, spec) for name, spec in manifest.experts.items()}
    return experts, placement


def load_expert(folder: Path, spec: ExpertSpec, *, int8: bool = True, cuda: bool = False) -> Expert:
    """Only transformers go to CUDA: it has no kernels for trees, and the rest are too small."""
    predict: Predictor
    if not isinstance(spec.features, Tokens):
        predict = _Graph(folder / FLOAT_GRAPH)
    elif int8 and not cuda:
        # Dynamic quantisation takes its scales from the whole input. One unpadded row a call
        # is what keeps an item's score independent of its batch mates.
        predict = _Passages(_Graph(folder / INT8_GRAPH), rows=1, threads=usable_cores())
    else:
        graph = _Graph(folder / FLOAT_GRAPH, cuda=cuda)
        predict = _Passages(graph, _PASSAGES_PER_CALL, threads=1 if cuda else usable_cores())
    return Expert(spec, spec.features.extractor(folder), predict)


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _load_on_cuda(folder: Path, manifest: Manifest) -> dict[str, Expert]:
    if _CUDA not in onnxruntime.get_available_providers():
        raise DeviceError("this build of ONNX Runtime has no CUDA support")
    # The provider is listed on machines with no GPU too. Asking the driver is quick and quiet.
    try:
        driver = ctypes.CDLL(_CUDA_DRIVER)
    except OSError as error:
        raise DeviceError("no NVIDIA driver was found") from error
    if driver.cuInit(0) != 0:
        raise DeviceError("the NVIDIA driver found no usable GPU")
    if not any(isinstance(spec.features, Tokens) for spec in manifest.experts.values()):
        raise DeviceError("this bundle has no encoder, and only an encoder runs on a GPU")
    # It reports with print(), and standard output is for results.
    with redirect_stdout(sys.stderr):
        onnxruntime.preload_dlls()
    return {
        name: load_expert(folder / name, spec, cuda=True) for name, spec in manifest.experts.items()
    }


class _Graph:
    def __init__(self, path: Path, *, cuda: bool = False) -> None:
        options = onnxruntime.SessionOptions()
        # A fixed order of summation on every machine. Cores are used across rows instead.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # TF32 keeps ten bits of mantissa, too few for a score to be repeatable to 1e-5.
        providers = [(_CUDA, {"use_tf32": "0"}), _CPU] if cuda else [_CPU]
        with redirect_stdout(sys.stderr):
            self._session = onnxruntime.InferenceSession(path, options, providers=providers)
        # Where CUDA does not load, the session falls back to the CPU without an error.
        if cuda and _CUDA not in self._session.get_providers():
            raise DeviceError("the CUDA 13 or cuDNN 9 libraries did not load")
        self._session.disable_fallback()
        # scikit-learn's graphs give a label first, then the probabilities.
        self._outputs = [self._session.get_outputs()[-1].name]

    def __call__(self, tensors: Tensors) -> NDArray[Any]:
        return np.asarray(self._session.run(self._outputs, tensors)[0])


class _Passages:
    """Runs a transformer's graph on passages of like length, so many rows a call."""

    def __init__(self, graph: _Graph, rows: int, threads: int) -> None:
        self._graph = graph
        self._rows = rows
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="assay-encoder")

    def __call__(self, tensors: Tensors) -> NDArray[Any]:
        def run(rows: Indices) -> NDArray[Any]:
            return self._graph(take_passages(tensors, rows))

        # Longest first, so that the threads finish together.
        groups = by_length(tensors, self._rows)[::-1]
        outputs = list(self._pool.map(run, groups)) if len(groups) > 1 else [run(groups[0])]
        logits = np.empty(len(tensors["input_ids"]), np.float32)
        logits[np.concatenate(groups)] = np.concatenate(outputs)
        return logits
