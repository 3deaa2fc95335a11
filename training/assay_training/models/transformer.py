"""A pretrained transformer, cut to its first layers, fine-tuned, and perhaps distilled."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any, Self

import torch
from msgspec import Meta
from msgspec.structs import replace

from assay.arrays import Floats, Tensors
from assay.features.base import Inputs
from assay.features.tokens import Tokens
from assay_export.quantisation import round_weights
from assay_export.torch_graph import write_torch_graphs
from assay_training.checkpoints import once
from assay_training.models.base import BaseModel, Job
from assay_training.models.distillation import Student
from assay_training.models.fine_tuning import fine_tune, plan_steps, predict
from assay_training.pretrained import load_body, mean_vectors, model_identity, write_tokenizer


class Transformer(BaseModel, frozen=True, tag="transformer"):
    accepts = Tokens

    # A model's name on the Hugging Face hub, or a folder.
    pretrained: str
    layers: Annotated[int, Meta(ge=1)] | None = None
    epochs: Annotated[int, Meta(ge=1)] = 3
    learning_rate: Annotated[float, Meta(gt=0)] = 1e-4
    batch_size: Annotated[int, Meta(ge=1)] = 32
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    # Each epoch draws this many items, in proportion to their weights.
    epoch_items: Annotated[int, Meta(ge=2)] | None = None
    # A smaller model that learns from the fine-tuned one, and is exported in its place.
    student: Student | None = None

    def identity(self) -> Self:
        return replace(self, pretrained=model_identity(self.pretrained))

    def write_assets(self, folder: Path) -> None:
        write_tokenizer(self.pretrained, folder)

    def fit(self, prepared: Inputs, job: Job) -> FittedTransformer:
        if self.student is None:
            return FittedTransformer(self._fine_tuned(prepared, job))
        self.student.check(self._body())
        teacher = once(
            job.checkpoint.with_suffix(".teacher"), lambda: self._fine_tuned(prepared, job)
        )
        own = dataclasses.replace(job, checkpoint=job.checkpoint.with_suffix(".student"))
        module = Classifier(teacher.body)
        module.body, module.head = self.student.distil(teacher.body, teacher.head, prepared, own)
        round_weights(module.cpu().body)
        return FittedTransformer(module.eval())

    def _fine_tuned(self, prepared: Inputs, job: Job) -> Classifier:
        torch.manual_seed(job.seed)
        module = Classifier(self._body())
        steps = plan_steps(prepared, job, self.epochs, self.epoch_items, self.batch_size)
        fine_tune(module, prepared.tensors, steps, self.learning_rate, job)
        round_weights(module.cpu().body)
        return module.eval()

    def _body(self) -> Any:
        body = load_body(self.pretrained, self.layers)
        # Most of a small model's weights. Left alone, words that training never saw stay
        # comparable with those that it did.
        body.get_input_embeddings().requires_grad_(False)
        for layer in body.modules():
            if isinstance(layer, torch.nn.Dropout):
                layer.p = self.dropout
        return body


class Classifier(torch.nn.Module):
    """One logit from the mean of the token vectors."""

    def __init__(self, body: Any) -> None:
        super().__init__()
        self.body = body
        self.head = torch.nn.Linear(body.config.hidden_size, 1)

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        vectors = self.body(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        logits: torch.Tensor = self.head(mean_vectors(vectors, attention_mask))
        return logits.squeeze(-1)


@dataclasses.dataclass(frozen=True)
class FittedTransformer:
    module: Classifier

    def predict(self, tensors: Tensors) -> Floats:
        return predict(self.module, tensors)

    def write_graphs(self, folder: Path) -> None:
        write_torch_graphs(folder, self.module)
