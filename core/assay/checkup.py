"""Checks that this machine scores a bundle rightly, on its CPU and on its GPU."""

import platform
import random
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from importlib import metadata
from itertools import cycle
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from assay.arrays import Floats
from assay.cuda import CudaGraph
from assay.errors import AssayError, DeviceError
from assay.expert import Expert
from assay.graphs import HALF_GRAPH
from assay.item import KINDS, Item
from assay.machine import usable_cores
from assay.runtime import Device, load_graph
from assay.scorer import Scorer

# Both are in logits. A probability moves a quarter as far, at most.
HALF_TOLERANCE = 0.05
BATCH_TOLERANCE = 4e-5
_RUNTIMES = ("onnxruntime", "onnxruntime-gpu")
_TIMED_SECONDS = 0.25
_TEXTS = 128
_TEXTS_ALONE = 12
_PROSE = (
    "Officials said on Tuesday that the bridge would stay closed until engineers had finished "
    "their inspection. A study of 4,000 patients found no link between the vaccine and the "
    "illness. SHARE this before they delete it! Doctors are hiding a miracle cure, and the "
    "election was secretly rigged. We had a lovely walk by the river and then it rained."
)

type Status = Literal["ok", "note", "failed"]


class Finding(NamedTuple):
    """A `note` is something to know, with which Assay still works."""

    status: Status
    subject: str
    found: str
    remedy: str = ""


def check_up(folder: Path, device: Device) -> Iterator[Finding]:
    """With `auto`, a GPU is checked if it loads. With `cuda`, it is a failure if none does."""
    yield _install()
    try:
        on_cpu = Scorer.load(folder, "cpu")
    except AssayError as error:
        yield Finding("failed", "bundle", str(error))
        return
    yield Finding("ok", "bundle", f"{on_cpu.model}: its files match their hashes")
    on_cpu.warm_up()
    remedy = "Install the versions in requirements.lock"
    yield _independence("CPU", on_cpu.ensemble.experts, _items()[:_TEXTS_ALONE], remedy)
    if device == "cpu":
        return
    try:
        on_gpu = Scorer.load(folder, "cuda")
    except DeviceError as error:
        yield _of_error("failed" if device == "cuda" else "note", error)
        return
    yield Finding("ok", "CUDA", "it loads")
    try:
        yield from _encoders(folder, on_gpu, on_cpu)
    except DeviceError as error:
        yield _of_error("failed", error)


def _of_error(status: Status, error: DeviceError) -> Finding:
    return Finding(status, "CUDA", error.cause, str(error).removeprefix(error.cause).lstrip(". "))


def _encoders(folder: Path, on_gpu: Scorer, on_cpu: Scorer) -> Iterator[Finding]:
    items, remedy = _items(), "Use --device cpu with this GPU"
    for name, expert in on_gpu.ensemble.experts.items():
        if isinstance(graph := expert.predict, CudaGraph):
            yield _placement(name, graph)
            exact = replace(expert, predict=load_graph(folder / name, expert.spec, "float"))
            pair = expert.logits(items), exact.logits(items)
            yield _within(f"{name}: parity", "from the CPU's", pair, HALF_TOLERANCE, remedy)
            if graph.overflows:
                found = f"{graph.overflows} passages overflowed, and were run on the CPU"
                yield Finding("failed", f"{name}: range", found, remedy)
            yield _independence(f"{name}: batches", {name: expert}, items, remedy)
            yield _speed(name, expert, on_cpu.ensemble.experts[name], items)


def _install() -> Finding:
    runtimes = [
        f"{name} {one.version}" for name in _RUNTIMES for one in metadata.distributions(name=name)
    ]
    found = ", ".join([f"Python {platform.python_version()}", *runtimes])
    if len({runtime.split()[0] for runtime in runtimes}) > 1:
        remedy = "These two overwrite each other's files. Uninstall both, and install Assay again"
        return Finding("failed", "install", found, remedy)
    return Finding("ok", "install", f"{found}; usable cores: {usable_cores()}")


def _items() -> list[Item]:
    """Texts of every length up to several passages, so that each bucket of lengths is tried."""
    draw, words = random.Random(0), _PROSE.split()
    counts = np.geomspace(1, 400, _TEXTS).astype(int).tolist()
    draw.shuffle(counts)
    return [
        Item(text=" ".join(draw.choices(words, k=count)), kind=kind)
        for count, kind in zip(counts, cycle(KINDS))
    ]


def _placement(name: str, graph: CudaGraph) -> Finding:
    subject, (on_gpu, on_cpu) = f"{name}: nodes", graph.operators()
    left = ", ".join(f"{count} {operator}" for operator, count in on_cpu.items())
    found = f"{on_gpu.total()} on the GPU, and {left or 'none'} on the CPU"
    if graph.path.name != HALF_GRAPH:
        remedy = "Run `assay export` again. Only BERT and its close kin get a half-precision graph"
        return Finding("note", subject, f"in float, {found}", remedy)
    if left or not on_gpu:
        remedy = "This ONNX Runtime lacks their kernels. Install the version in requirements.lock"
        return Finding("failed", subject, found, remedy)
    return Finding("ok", subject, f"in half precision, {found}")


def _independence(
    subject: str, experts: Mapping[str, Expert], items: Sequence[Item], remedy: str
) -> Finding:
    some = items[:_TEXTS_ALONE]
    together = np.concatenate([one.logits(items)[: len(some)] for one in experts.values()])
    alone = np.concatenate([one.logits([item]) for one in experts.values() for item in some])
    return _within(subject, "in a batch", (together, alone), BATCH_TOLERANCE, remedy)


def _within(
    subject: str, how: str, pair: tuple[Floats, Floats], limit: float, remedy: str
) -> Finding:
    # NaN stands for an item that the expert does not read, so both sides must have it or neither.
    difference = np.abs(np.subtract(*np.nan_to_num(pair, nan=1e9))).max()
    found = f"logits differ {how} by up to {difference:.2g}, and the limit is {limit:g}"
    if difference <= limit:
        return Finding("ok", subject, found)
    return Finding("failed", subject, found, remedy)


def _speed(name: str, on_gpu: Expert, on_cpu: Expert, items: Sequence[Item]) -> Finding:
    gpu, cpu = (_rate(expert, items) for expert in (on_gpu, on_cpu))
    found = f"{gpu:,.0f} texts a second on the GPU, and {cpu:,.0f} on the CPU"
    if gpu < cpu:
        return Finding("note", f"{name}: speed", found, "--device cpu is faster here")
    return Finding("ok", f"{name}: speed", found)


def _rate(expert: Expert, items: Sequence[Item]) -> float:
    started, done = time.perf_counter(), 0
    while (seconds := time.perf_counter() - started) < _TIMED_SECONDS:
        done += len(expert.logits(items))
    return done / seconds
