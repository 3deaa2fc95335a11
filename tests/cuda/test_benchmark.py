import onnxruntime

from assay.bundle import DEFAULT_BUNDLE
from benchmarks.speed import gpu
from benchmarks.speed.results import Run
from benchmarks.speed.workloads import Workload


def test_with_no_gpu_the_section_says_so_and_claims_no_target(monkeypatch, tmp_path):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    section = gpu.measure(Run(tmp_path, 1), Workload("default", DEFAULT_BUNDLE, tmp_path))
    assert section.text == "Not run: this build of ONNX Runtime has no CUDA support."
    assert not section.targets
