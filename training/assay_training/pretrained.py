"""Loads a transformer from the Hugging Face hub, or from a folder."""

from pathlib import Path
from typing import Any

import torch
import transformers

from assay.bundle import file_hash
from assay.errors import InputError
from assay.features.tokens import TOKENIZER_FILE
from assay_training.checkpoints import digest


def model_identity(name: str) -> str:
    """A name on the hub, or a digest of a folder's files."""
    if not Path(name).is_dir():
        return name
    return digest([file_hash(path) for path in sorted(Path(name).iterdir()) if path.is_file()])


def write_tokenizer(name: str, folder: Path) -> None:
    tokenizer = _load(name, transformers.AutoTokenizer).backend_tokenizer
    tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)


def load_body(name: str, layers: int | None = None) -> Any:
    config = _load(name, transformers.AutoConfig)
    config.num_hidden_layers = min(layers or 2**16, config.num_hidden_layers)
    return _load(name, transformers.AutoModel, config=config, dtype=torch.float32)


def mean_vectors(vectors: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
    mask = attention_mask.unsqueeze(-1).to(vectors.dtype)
    return (vectors * mask).sum(dim=1) / mask.sum(dim=1)


def _load(name: str, loader: Any, **options: Any) -> Any:
    # It would report the layers that are cut off as a fault.
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        return loader.from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot load the model {name!r} ({str(error).splitlines()[0]}). "
            "Check the name and the connection, or set `pretrained` to a folder"
        ) from error
