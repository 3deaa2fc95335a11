"""A pretrained transformer, cut to its first layers and fine-tuned."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import torch
import transformers
from msgspec import Meta

from assay.arrays import Floats, Tensors
from assay.errors import InputError
from assay.features.base import Inputs
from assay.features.tokens import TOKENIZER_FILE, Tokens, by_length
from assay_export.quantisation import round_weights
from assay_export.torch_graph import write_torch_graphs
from assay_training.models.base import BaseModel, Job
from assay_training.models.fine_tuning import best_device, fine_tune, forward, plan_steps

_PASSAGES_PER_CALL = 64


class Transformer(BaseModel, frozen=True, tag="transformer"):
    accepts = Tokens
    output = "logit"

    # A model's name on the Hugging Face hub, or a folder.
    pretrained: str
    layers: Annotated[int, Meta(ge=1)] | None = None
    epochs: Annotated[int, Meta(ge=1)] = 3
    learning_rate: Annotated[float, Meta(gt=0)] = 1e-4
    batch_size: Annotated[int, Meta(ge=1)] = 32
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    # Each epoch draws this many items, in proportion to their weights.
    epoch_items: Annotated[int, Meta(ge=2)] | None = None

    def write_assets(self, folder: Path) -> None:
        tokenizer = self._load(transformers.AutoTokenizer).backend_tokenizer
        tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)

    def fit(self, prepared: Inputs, job: Job) -> "FittedTransformer":
        torch.manual_seed(job.seed)
        module = Classifier(self._body())
        steps = plan_steps(prepared, job, self.epochs, self.epoch_items, self.batch_size)
        fine_tune(module, prepared.tensors, steps, self.learning_rate, job)
        round_weights(module.cpu().body)
        return FittedTransformer(module.eval())

    def _body(self) -> Any:
        config = self._load(transformers.AutoConfig)
        config.num_hidden_layers = min(self.layers or 2**16, config.num_hidden_layers)
        body = self._load(transformers.AutoModel, config=config, dtype=torch.float32)
        # Most of a small model's weights. Left alone, words that training never saw stay
        # comparable with those that it did.
        body.get_input_embeddings().requires_grad_(False)
        for layer in body.modules():
            if isinstance(layer, torch.nn.Dropout):
                layer.p = self.dropout
        return body

    def _load(self, loader: Any, **options: Any) -> Any:
        # It would report the layers that are cut off as a fault.
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            return loader.from_pretrained(self.pretrained, **options)
        except (OSError, ValueError) as error:
            raise InputError(
                f"cannot load the model {self.pretrained!r} ({str(error).splitlines()[0]}). "
                "Check the name and the connection, or set `pretrained` to a folder"
            ) from error


class Classifier(torch.nn.Module):
    """One logit from the mean of the token vectors."""

    def __init__(self, body: Any) -> None:
        super().__init__()
        self.body = body
        self.head = torch.nn.Linear(body.config.hidden_size, 1)

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        vectors = self.body(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        mask = attention_mask.unsqueeze(-1).to(vectors.dtype)
        logits: torch.Tensor = self.head((vectors * mask).sum(dim=1) / mask.sum(dim=1))
        return logits.squeeze(-1)


@dataclass(frozen=True)
class FittedTransformer:
    module: Classifier

    def predict(self, tensors: Tensors) -> Floats:
        self.module.to(best_device())
        logits = np.empty(len(tensors["input_ids"]))
        with torch.no_grad():
            for rows in by_length(tensors, _PASSAGES_PER_CALL):
                logits[rows] = forward(self.module, tensors, rows).cpu().numpy()
        # Saved from the CPU, a run can be exported on a machine with no GPU.
        self.module.cpu()
        return logits

    def write_graphs(self, folder: Path) -> None:
        write_torch_graphs(folder, self.module)
