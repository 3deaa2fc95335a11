"""A fine-tuned MiniLM on every post: ONNX Runtime, dynamic int8, batches of like length."""

from itertools import batched
from pathlib import Path

import msgspec
import numpy as np
import onnxruntime
from msgspec import Struct
from tokenizers import Tokenizer

from assay.features.cleaning import CLEANERS, Cleaning
from benchmarks.speed.peers import Predict

GRAPH_FILE, TOKENIZER_FILE, SETTINGS_FILE = "int8.onnx", "tokenizer.json", "settings.json"
_BATCH = 8


class Settings(Struct):
    """How it read its training rows, and its calibration."""

    cleaning: Cleaning
    max_tokens: int
    scale: float
    offset: float


def load(path: Path) -> Predict:
    """On one thread: a process for each core is faster than threads that share a product."""
    settings = msgspec.json.decode((path / SETTINGS_FILE).read_bytes(), type=Settings)
    tokenizer = Tokenizer.from_file(str(path / TOKENIZER_FILE))
    tokenizer.enable_truncation(settings.max_tokens)
    tokenizer.no_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path / GRAPH_FILE, options, ["CPUExecutionProvider"])

    def predict(texts: list[str]) -> list[float]:
        cleaned = list(map(CLEANERS[settings.cleaning], texts))
        tokens = [encoding.ids for encoding in tokenizer.encode_batch_fast(cleaned)]
        logits = np.empty(len(texts))
        order = sorted(range(len(texts)), key=lambda at: len(tokens[at]))
        for rows in batched(order, _BATCH, strict=False):
            ids = np.zeros((len(rows), len(tokens[rows[-1]])), np.int64)
            for row, at in enumerate(rows):
                ids[row, : len(tokens[at])] = tokens[at]
            feed = {"input_ids": ids, "attention_mask": (ids != 0).astype(np.int64)}
            logits[list(rows)] = session.run(None, feed)[0]
        scores: list[float] = (
            1 / (1 + np.exp(-settings.scale * logits - settings.offset))
        ).tolist()
        return scores

    return predict
