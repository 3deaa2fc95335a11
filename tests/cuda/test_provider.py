"""ONNX Runtime's real CUDA provider, over a GPU that computes nothing."""

import re

from assay.bundle import DEFAULT_BUNDLE

ASSAY = "from assay_cli.main import main; main()"
SCORE_WITH_NO_MEMORY_LEFT = """
import ctypes, sys
from assay import Item, Scorer
encoder = Scorer.load(sys.argv[1], "cuda").ensemble.experts["encoder"]
take, place = ctypes.CDLL("libcudart.so.13").cudaMalloc, ctypes.byref(ctypes.c_void_p())
for size in (1 << 24, 1 << 16, 256):
    while take(place, ctypes.c_size_t(size)) == 0:
        pass
print(len(encoder.logits([Item(text="word " * (n % 90 + 1)) for n in range(1500)])))
"""


def test_every_node_has_a_cuda_kernel_and_the_doctor_sees_that_nothing_was_computed(on_idle_gpu):
    debug = {"ORT_ENABLE_ATTENTION_KERNEL_DEBUG_INFO": "1"}
    result = on_idle_gpu(ASSAY, "doctor", "--device=cuda", "--model", DEFAULT_BUNDLE, **debug)
    assert re.search(
        r"ok +encoder: nodes +in half precision, \d+ on the GPU, and none", result.stdout
    )
    assert set(re.findall(r"Operator=MultiHeadAttention DataType=(\w+)", result.stdout)) == {"fp16"}
    assert "SdpaKernel=TRT_FUSED_ATTENTION" in result.stdout
    assert re.search("failed +encoder: parity", result.stdout)
    assert result.returncode == 1


def test_a_full_gpu_stops_a_command_that_asked_for_it_and_not_one_that_did_not(on_idle_gpu):
    words = ASSAY, "score", "--text", "This is a post.", "--model", DEFAULT_BUNDLE
    asked = on_idle_gpu(*words, "--device=cuda", IDLE_GPU_MB="3")
    assert (asked.returncode, asked.stdout) == (1, "")
    assert "error: cannot use CUDA: the GPU ran out of memory. Stop what" in asked.stderr
    assert "Traceback" not in asked.stderr
    assert "bfc_arena" not in asked.stderr
    automatic = on_idle_gpu(*words, IDLE_GPU_MB="1")
    assert automatic.returncode == 0
    assert "on cpu (the GPU ran out of memory)" in automatic.stderr


def test_scoring_needs_no_more_memory_than_loading_took(on_idle_gpu):
    result = on_idle_gpu(SCORE_WITH_NO_MEMORY_LEFT, DEFAULT_BUNDLE, IDLE_GPU_MB="512")
    assert result.stdout == "1500\n", result.stderr
