"""Loads a bundle's experts on a CPU or on CUDA."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from assay.bundle import ExpertSpec, Manifest
from assay.cuda import CudaGraph, require_gpu
from assay.errors import DeviceError
from assay.expert import Expert, Predictor, assemble
from assay.features.tokens import Tokens
from assay.graphs import FLOAT_GRAPH, Form, Graph, TransformerGraph
from assay.hashed_model import TABLE_FILE, HashedModel

Device = Literal["auto", "cpu", "cuda"]


class Placement(NamedTuple):
    """The device in use, and why."""

    device: Literal["cpu", "cuda"]
    reason: str

    def __str__(self) -> str:
        return f"{self.device} ({self.reason})"


def load_experts(
    folder: Path, manifest: Manifest, device: Device, threads: int | None = None
) -> tuple[dict[str, Expert], Placement]:
    """`threads` is the most that one call of an encoder uses on a CPU. None is one a core."""
    if device not in get_args(Device):
        raise DeviceError(f"unknown device {device!r}. Use auto, cpu or cuda")
    on_gpu: Mapping[str, Predictor] = {}
    placement = Placement("cpu", "as asked")
    if device != "cpu":
        try:
            on_gpu = _encoders_on_cuda(folder, manifest)
            placement = Placement("cuda", "as asked" if device == "cuda" else "CUDA loaded")
        except DeviceError as error:
            if device == "cuda":
                raise DeviceError(f"cannot use CUDA: {error}") from error
            # Nobody asked for a GPU, so the cause is enough, without its remedy.
            placement = Placement("cpu", error.cause)
    graphs = {
        name: on_gpu.get(name) or load_graph(folder / name, spec, threads=threads)
        for name, spec in manifest.experts.items()
    }
    return assemble(manifest, {name: folder / name for name in graphs}, graphs), placement


def load_graph(
    folder: Path, spec: ExpertSpec, form: Form = "int8", threads: int | None = None
) -> Predictor:
    """On the CPU. Only an encoder has more than one form."""
    if isinstance(spec.features, Tokens):
        return TransformerGraph(folder, form, threads)
    return HashedModel(folder) if (folder / TABLE_FILE).exists() else Graph(folder / FLOAT_GRAPH)


def _encoders_on_cuda(folder: Path, manifest: Manifest) -> dict[str, CudaGraph]:
    """Only they go there: CUDA has no kernels for trees, and the other experts are too small."""
    require_gpu()
    graphs = {
        name: CudaGraph(folder / name, spec.features.max_tokens)
        for name, spec in manifest.experts.items()
        if isinstance(spec.features, Tokens)
    }
    if not graphs:
        raise DeviceError("this bundle has no encoder, the only expert that runs on a GPU")
    return graphs
