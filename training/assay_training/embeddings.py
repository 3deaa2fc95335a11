"""Exports a frozen transformer, and saves each text's vector so that it is computed once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from assay import Item
from assay.features.base import Extractor, Inputs
from assay.features.embedding import EMBEDDER_FOLDER, Embedding
from assay.graphs import TransformerGraph
from assay_export.parity import ParityError
from assay_export.quantisation import round_weights
from assay_export.torch_graph import write_torch_graphs
from assay_training import checkpoints
from assay_training.pretrained import load_body, mean_vectors, write_tokenizer
from assay_training.progress import Progress

_TEXTS_PER_FILE = 64
_CHECKED_TEXTS = 16
_LEAST_COSINE = 0.95


class _Pooled(torch.nn.Module):
    def __init__(self, body: Any, pooling: str) -> None:
        super().__init__()
        self.body, self.pooling = body, pooling

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> Any:
        vectors = self.body(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        return vectors[:, 0] if self.pooling == "first" else mean_vectors(vectors, attention_mask)


def write_embedder(features: Embedding, folder: Path, items: Sequence[Item]) -> None:
    """Checks on some of `items` that the int8 graph stays close to the pretrained model."""
    own = folder / EMBEDDER_FOLDER
    own.mkdir(exist_ok=True)
    write_tokenizer(features.pretrained, own)
    module = _Pooled(load_body(features.pretrained), features.pooling).eval()
    tensors = features.tokens.extractor(own)(items[:_CHECKED_TEXTS]).tensors
    with torch.no_grad():
        expected = module(**{name: torch.from_numpy(one) for name, one in tensors.items()})
    round_weights(module)
    write_torch_graphs(own, module)
    found = torch.from_numpy(TransformerGraph(own)(tensors))
    if not (cosine := float(torch.cosine_similarity(found, expected).mean())) >= _LEAST_COSINE:
        raise ParityError(
            f"in int8, the vectors of {features.pretrained} have a cosine of only {cosine:.3f} "
            f"with its own, and the limit is {_LEAST_COSINE}. Use another model"
        )


class SavedEmbeddings:
    """An extractor that computes only the texts that no run in this folder has seen."""

    def __init__(self, extract: Extractor, folder: Path, progress: Progress) -> None:
        self._extract, self._folder, self._progress = extract, folder, progress
        self._vectors: dict[str, Any] = {}
        for path in folder.glob("vectors-*.pickle"):
            self._vectors |= checkpoints.load(path)

    def __call__(self, items: Sequence[Item]) -> Inputs:
        keys = [checkpoints.digest(item.wording, length=32) for item in items]
        by_key = dict(zip(keys, items, strict=True))
        new = [key for key in by_key if key not in self._vectors]
        for start in range(0, len(new), _TEXTS_PER_FILE):
            some = new[start : start + _TEXTS_PER_FILE]
            vectors = self._extract([by_key[key] for key in some]).tensors["values"]
            found = dict(zip(some, vectors, strict=True))
            checkpoints.save(self._folder / f"vectors-{some[0]}.pickle", found)
            self._vectors |= found
            self._progress("embedding texts", start + len(some), len(new))
        return Inputs(np.arange(len(keys)), {"values": np.array([self._vectors[k] for k in keys])})
