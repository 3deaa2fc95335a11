import shutil
from collections import Counter
from importlib import metadata
from types import SimpleNamespace

import msgspec
import onnxruntime
import pytest

from assay import checkup, cuda
from assay.bundle import DEFAULT_BUNDLE, MANIFEST_FILE, read_manifest
from assay.checkup import check_up
from assay.cuda import CudaGraph
from assay.errors import DeviceError
from assay.graphs import Graph
from tests.programs import assay


@pytest.fixture(autouse=True)
def _brief(monkeypatch):
    monkeypatch.setattr(checkup, "_TEXTS", 20)
    monkeypatch.setattr(checkup, "_TIMED_SECONDS", 0.001)


def statuses(folder, device="cuda"):
    return {finding.subject: finding.status for finding in check_up(folder, device)}


def failures(folder, device="cuda"):
    return [subject for subject, status in statuses(folder, device).items() if status == "failed"]


@pytest.mark.gpu
def test_the_shipped_bundle_passes_on_a_real_gpu():
    try:
        cuda.require_gpu()
    except DeviceError as error:
        pytest.skip(f"needs a GPU: {error.cause}")
    result = assay("doctor", "--device", "cuda")
    assert result.returncode == 0, result.stdout
    assert "in half precision" in result.stdout


def test_with_no_gpu_the_command_passes_unless_cuda_was_asked_for(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    result = assay("doctor")
    assert result.returncode == 0
    assert [line.split()[:2] for line in result.stdout.splitlines()[:4]] == [
        ["ok", "install"],
        ["ok", "bundle"],
        ["ok", "CPU"],
        ["note", "CUDA"],
    ]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    *_, last = check_up(DEFAULT_BUNDLE, "cuda")
    assert (last.status, last.subject) == ("failed", "CUDA")
    assert last.found.endswith("has no CUDA support")
    assert 'pip install ".[gpu]"' in last.remedy


def test_a_sound_gpu_passes_every_check(cpu_as_gpu):
    found = statuses(DEFAULT_BUNDLE)
    assert found.pop("encoder: speed") != "failed"
    subjects = "install", "bundle", "CPU", "CUDA"
    of_encoder = (f"encoder: {name}" for name in ("nodes", "parity", "batches"))
    assert found == dict.fromkeys([*subjects, *of_encoder], "ok")


@pytest.mark.parametrize(
    ("change", "subject"),
    [
        (lambda found: found + 0.5, "parity"),
        (lambda found: found + 1e-3 * (len(found) > 12), "batches"),
    ],
)
def test_wrong_logits_fail(cpu_as_gpu, monkeypatch, change, subject):
    run = CudaGraph.__call__
    monkeypatch.setattr(CudaGraph, "__call__", lambda *args: change(run(*args)))
    assert failures(DEFAULT_BUNDLE) == [f"encoder: {subject}"]


def test_a_gpu_that_loads_and_then_fails_is_a_failure_under_auto_too(cpu_as_gpu, monkeypatch):
    def fail(*_):
        raise RuntimeError("CUDA failure 719: unspecified launch failure")

    monkeypatch.setattr(onnxruntime.OrtValue, "update_inplace", fail)
    assert failures(DEFAULT_BUNDLE, "auto") == ["CUDA"]


def test_overflows_fail_though_the_cpu_stands_in(cpu_as_gpu, monkeypatch):
    nothing = [[float("nan")] * 99]
    monkeypatch.setattr(onnxruntime.IOBinding, "copy_outputs_to_cpu", lambda _: nothing)
    assert "encoder: range" in failures(DEFAULT_BUNDLE)


def test_a_node_on_the_cpu_fails_and_is_named(cpu_as_gpu, monkeypatch):
    placed = Counter(Add=9), Counter(CumSum=2)
    monkeypatch.setattr(CudaGraph, "operators", lambda _: placed)
    [failed] = (one for one in check_up(DEFAULT_BUNDLE, "cuda") if one.status == "failed")
    assert failed.found == "9 on the GPU, and 2 CumSum on the CPU"


def test_a_bundle_with_no_half_graph_runs_in_float_and_a_damaged_one_fails(cpu_as_gpu, tmp_path):
    folder = shutil.copytree(DEFAULT_BUNDLE, tmp_path / "copy")
    (folder / "encoder" / "half.onnx").unlink()
    assert statuses(folder) == {"install": "ok", "bundle": "failed"}
    manifest = read_manifest(folder)
    del manifest.files["encoder/half.onnx"]
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.encode(manifest))
    found = statuses(folder)
    assert (found["encoder: nodes"], found["encoder: parity"]) == ("note", "ok")


def test_a_gpu_that_is_slower_than_the_cpu_gets_a_note(cpu_as_gpu, monkeypatch):
    rates = {True: 10, False: 20}
    monkeypatch.setattr(checkup, "_rate", lambda one, _: rates[isinstance(one.predict, CudaGraph)])
    assert statuses(DEFAULT_BUNDLE)["encoder: speed"] == "note"


def test_two_runtimes_and_scores_that_follow_the_batch_fail_on_the_cpu(monkeypatch):
    run = Graph.__call__
    monkeypatch.setattr(Graph, "__call__", lambda *args: (found := run(*args)) + len(found) / 100)
    monkeypatch.setattr(metadata, "distributions", lambda name: [SimpleNamespace(version="1")])
    assert failures(DEFAULT_BUNDLE, "cpu") == ["install", "CPU"]
