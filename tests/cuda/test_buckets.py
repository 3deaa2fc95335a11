"""The half-precision graph through its buckets and bound buffers, computed by the CPU."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import pytest
from tokenizers import Tokenizer

from assay import Item, Scorer
from assay.bundle import DEFAULT_BUNDLE, read_manifest
from assay.cuda import CudaGraph
from assay.errors import DeviceError
from assay.graphs import TransformerGraph
from assay.passages import padded

pytestmark = pytest.mark.usefixtures("cpu_as_gpu")


@pytest.fixture
def most():
    return read_manifest(DEFAULT_BUNDLE).experts["encoder"].features.max_tokens


@pytest.fixture
def graph(most):
    return CudaGraph(DEFAULT_BUNDLE / "encoder", most)


@pytest.fixture
def rows(most):
    words = Tokenizer.from_file(str(DEFAULT_BUNDLE / "encoder" / "tokenizer.json")).get_vocab_size()
    random = np.random.default_rng(0)
    lengths = random.permutation([*range(2, most + 1), *[most] * 12])
    return [random.integers(2, words, length).tolist() for length in lengths]


def test_the_half_graph_gives_the_float_graphs_logits(graph, rows):
    expected = TransformerGraph(DEFAULT_BUNDLE / "encoder", "float")(padded(rows))
    assert graph.path.name == "half.onnx"
    assert expected.std() > 0.1
    assert graph(padded(rows)) == pytest.approx(expected, abs=0.01)


def test_a_row_runs_in_the_same_shape_to_the_same_bits_whatever_else_runs(graph, rows):
    together = graph(padded(rows)).tolist()
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda row: graph(padded([row]))[0], rows)) == together


@pytest.mark.parametrize(
    ("said", "message"),
    [
        ("Failed to allocate memory for requested buffer of size 12582912", "out of memory"),
        ("Available memory of 0 is smaller than requested bytes of 256", "out of memory"),
        ("CUDA failure 2: out of memory ; GPU=0 ; hostname=h", "out of memory"),
        ("CUBLAS failure 3: CUBLAS_STATUS_ALLOC_FAILED ; GPU=0", "out of memory"),
        (
            "CudaCall(int) CUDA failure 719: launch failure ; GPU=0",
            r"\(CUDA failure 719: [a-z ]+e\)",
        ),
    ],
)
def test_a_gpu_that_fails_while_scoring_gives_a_remedy_and_may_recover(monkeypatch, said, message):
    def fail(*_):
        raise RuntimeError(f"Error in execution: {said}")

    encoder = Scorer.load(DEFAULT_BUNDLE, "cuda").ensemble.experts["encoder"]
    before = encoder.logits(items := [Item(text="A miracle cure")])
    with monkeypatch.context() as patch:
        patch.setattr(onnxruntime.InferenceSession, "run_with_iobinding", fail)
        with pytest.raises(DeviceError, match=f"{message}.*--device cpu"):
            encoder.logits(items)
    assert encoder.logits(items) == before


def test_a_passage_that_overflows_is_run_on_the_cpu(graph, monkeypatch):
    given = np.array([7, np.nan, -np.inf], np.float32)
    monkeypatch.setattr(onnxruntime.IOBinding, "copy_outputs_to_cpu", lambda _: [given])
    tensors = padded([[2, 3], [4, 5, 6], [7, 8]])
    on_cpu = TransformerGraph(DEFAULT_BUNDLE / "encoder")(tensors)
    assert graph(tensors) == pytest.approx([7, *on_cpu[1:]], abs=1e-6)
