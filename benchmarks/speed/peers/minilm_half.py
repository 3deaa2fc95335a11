"""The fine-tuned MiniLM as transformers runs it on a GPU: half precision, and fused attention."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from assay.arrays import Floats, Tensors
from benchmarks.speed.peers import Predict
from benchmarks.speed.peers.minilm import in_batches

_BATCH = 512


def on_device(module: Any, path: Path, device: str) -> Predict:
    """`path` is the folder of the int8 peer, which has the tokenizer and the calibration."""
    module.body.set_attn_implementation("sdpa")
    module.to(device, torch.float16).eval()

    @torch.inference_mode()
    def run(feeds: Iterator[Tensors]) -> Floats:
        # Nothing is read back until the end, so the next batch is padded while this one runs.
        logits = [
            module(**{name: torch.from_numpy(one).to(device) for name, one in feed.items()})
            for feed in feeds
        ]
        return torch.cat(logits).double().cpu().numpy()

    return in_batches(path, _BATCH, run)
