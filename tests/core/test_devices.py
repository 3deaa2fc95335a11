import ctypes
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from assay import Item, Scorer
from assay.arrays import sigmoid
from assay.bundle import DEFAULT_BUNDLE
from assay.errors import DeviceError
from assay.runtime import load_graph
from tests.samples import PARAGRAPHS, POST

ITEMS = [Item(text=text) for text in ("short", POST["text"], *PARAGRAPHS, " ".join(PARAGRAPHS * 9))]


@pytest.fixture
def no_gpu():
    if Scorer.load().placement.device == "cuda":
        pytest.skip("needs a machine on which CUDA does not load")


@pytest.fixture
def float_encoder(scorer):
    encoder = scorer.ensemble.experts["encoder"]
    graph = load_graph(DEFAULT_BUNDLE / "encoder", encoder.spec, "float")
    return replace(encoder, predict=graph)


@pytest.mark.gpu
def test_without_cuda_auto_says_why_and_cuda_fails_with_the_remedy(no_gpu):
    assert str(Scorer.load().placement).startswith("cpu (")
    with pytest.raises(DeviceError, match=r"cannot use CUDA.*\[gpu\].*--device cpu"):
        Scorer.load(device="cuda")


@pytest.mark.gpu
def test_a_session_that_fell_back_to_the_cpu_is_not_called_cuda(no_gpu, monkeypatch, capfd):
    real = ctypes.CDLL
    driver = SimpleNamespace(cuInit=lambda _: 0)
    drivers = ("libcuda.so.1", "nvcuda.dll")
    monkeypatch.setattr(
        ctypes, "CDLL", lambda name, **kw: driver if name in drivers else real(name, **kw)
    )
    assert Scorer.load().placement.device == "cpu"
    with pytest.raises(DeviceError, match="cannot use CUDA"):
        Scorer.load(device="cuda")
    assert capfd.readouterr().out == ""


def test_an_unknown_device_is_refused():
    with pytest.raises(DeviceError, match="auto, cpu or cuda"):
        Scorer.load(device="gpu")


def test_the_float_graph_ignores_batch_mates_and_agrees_with_the_int8_one(scorer, float_encoder):
    together = sigmoid(float_encoder.logits(ITEMS))
    alone = sigmoid([float_encoder.logits([item])[0] for item in ITEMS])
    np.testing.assert_allclose(together, alone, atol=1e-5)
    int8 = sigmoid(scorer.ensemble.experts["encoder"].logits(ITEMS))
    np.testing.assert_allclose(together, int8, atol=0.05)
