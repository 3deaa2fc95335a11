"""A fine-tuned MiniLM on every post: ONNX Runtime, dynamic int8, batches of like length."""

from collections.abc import Callable, Iterator
from itertools import batched
from pathlib import Path

import msgspec
import numpy as np
import onnxruntime
from msgspec import Struct
from tokenizers import Tokenizer

from assay.arrays import Floats, Tensors
from assay.features.cleaning import CLEANERS, Cleaning
from assay.passages import padded
from benchmarks.speed.peers import Predict

GRAPH_FILE, TOKENIZER_FILE, SETTINGS_FILE = "int8.onnx", "tokenizer.json", "settings.json"
# The quickest of 1 to 32, though by only a tenth.
_BATCH = 4


class Settings(Struct):
    """How it read its training rows, and its calibration."""

    cleaning: Cleaning
    max_tokens: int
    scale: float
    offset: float


def load(path: Path) -> Predict:
    """On one thread: a process for each core is faster than threads that share a product."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path / GRAPH_FILE, options, ["CPUExecutionProvider"])
    return in_batches(
        path, _BATCH, lambda feeds: np.concatenate([session.run(None, feed)[0] for feed in feeds])
    )


def in_batches(path: Path, size: int, run: Callable[[Iterator[Tensors]], Floats]) -> Predict:
    """`run` gives the logits of all the batches of a call, joined."""
    settings = msgspec.json.decode((path / SETTINGS_FILE).read_bytes(), type=Settings)
    tokenizer = Tokenizer.from_file(str(path / TOKENIZER_FILE))
    tokenizer.enable_truncation(settings.max_tokens)
    tokenizer.no_padding()

    def predict(texts: list[str]) -> list[float]:
        cleaned = list(map(CLEANERS[settings.cleaning], texts))
        tokens = [encoding.ids for encoding in tokenizer.encode_batch_fast(cleaned)]
        logits = np.empty(len(texts))
        order = sorted(range(len(texts)), key=lambda at: len(tokens[at]))
        groups = batched(order, size, strict=False)
        logits[order] = run(padded([tokens[at] for at in rows]) for rows in groups)
        scores: list[float] = (
            1 / (1 + np.exp(-settings.scale * logits - settings.offset))
        ).tolist()
        return scores

    return predict
