"""Teaches a pruned copy of a fine-tuned BERT to say what the whole one says."""

from typing import Annotated, Any

import numpy as np
import torch
from msgspec import Meta, Struct
from numpy.typing import NDArray

from assay.arrays import Floats, Indices, Tensors
from assay.errors import InputError
from assay.features.base import Inputs
from assay.passages import padded, take_passages
from assay_training.checkpoints import once
from assay_training.models.base import Job
from assay_training.models.fine_tuning import (
    draw_passages,
    forward,
    like_batches,
    minimise,
    predict,
)
from assay_training.models.pruning import least_squares, pruned
from assay_training.pretrained import mean_vectors

_PRUNABLE = ("bert", "roberta")
_BATCH_SIZE = 32
_PRUNING_PASSAGES = 256
_STARTING_PASSAGES = 3_000
# Of the teacher's vector. They tell the student far more about a passage than one logit does.
_COMPONENTS = 128


class Student(Struct, frozen=True, forbid_unknown_fields=True):
    layers: Annotated[int, Meta(ge=1)]
    # In each feed-forward block.
    units: Annotated[int, Meta(ge=1)]
    # How many the teacher reads for it.
    passages: Annotated[int, Meta(ge=2)] = 80_000
    epochs: Annotated[int, Meta(ge=1)] = 2
    learning_rate: Annotated[float, Meta(gt=0)] = 3e-4

    def check(self, body: Any) -> None:
        if body.config.model_type not in _PRUNABLE:
            raise InputError(
                "only a BERT (such as MiniLM or E5) or a RoBERTa can have a `student`. This is a "
                f"{body.config.model_type}: choose another `pretrained`, or remove the `student`"
            )

    def distil(
        self, body: Any, head: torch.nn.Linear, prepared: Inputs, job: Job
    ) -> tuple[Any, torch.nn.Linear]:
        """The student's body and head, from the teacher's. It is shown no labels."""
        random = np.random.default_rng(job.seed)
        _, drawn = draw_passages(prepared, job, self.passages, random)
        tensors = without_repeats(prepared.tensors, drawn, random)
        saved = job.checkpoint.with_suffix(".vectors")
        vectors = once(saved, lambda: predict(_Pooled(body), tensors).astype(np.float32))
        with torch.no_grad():
            logits = head(torch.from_numpy(vectors)).numpy()
        spread = max(float(logits.std()), 1e-6)
        targets = torch.tensor(np.hstack([logits / spread, _components(vectors)])).float()

        def first(count: int) -> Tensors:
            return take_passages(tensors, np.arange(min(count, self.passages)))

        pooled = _Pooled(pruned(body, self.layers, self.units, first(_PRUNING_PASSAGES)))
        at_first = torch.tensor(predict(pooled, first(_STARTING_PASSAGES)))
        module = _Pooled(pooled.body, least_squares(at_first, targets[: len(at_first)]))

        def loss(rows: Indices) -> torch.Tensor:
            outputs = forward(module, tensors, rows)
            errors = (outputs - targets[rows].to(outputs.device)).square()
            return errors[:, 0].mean() + errors[:, 1:].mean()

        lengths = tensors["attention_mask"].sum(axis=1)
        epochs = [like_batches(lengths, _BATCH_SIZE, random) for _ in range(self.epochs)]
        minimise(loss, module, [rows for one in epochs for rows in one], self.learning_rate, job)
        job.checkpoint.unlink(missing_ok=True)

        own_head = torch.nn.Linear(head.in_features, 1)
        learned = module.cpu().last.state_dict()
        own_head.load_state_dict({name: spread * value[:1] for name, value in learned.items()})
        return module.body, own_head


class _Pooled(torch.nn.Module):
    def __init__(self, body: Any, last: torch.nn.Module | None = None) -> None:
        super().__init__()
        self.body = body
        self.last = last or torch.nn.Identity()

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> Any:
        vectors = self.body(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        return self.last(mean_vectors(vectors, attention_mask))


def without_repeats(tensors: Tensors, drawn: Indices, random: np.random.Generator) -> Tensors:
    """The drawn passages. One that comes again ends as another does, so that it teaches more."""
    ids, lengths = tensors["input_ids"], tensors["attention_mask"].sum(axis=1)
    rows, seen = [], set()
    for passage, other in zip(drawn, random.permutation(drawn), strict=True):
        row = ids[passage, : lengths[passage]].tolist()
        if passage in seen:
            end, cut = ids[other, : lengths[other]].tolist(), random.uniform(0.2, 0.8)
            # The first and the last token are the tokenizer's own marks.
            row = row[: max(1, round(cut * len(row)))]
            row += end[min(len(end) - 1, round(cut * len(end))) :]
            row = row[:-1][: ids.shape[1] - 1] + row[-1:]
        seen.add(passage)
        rows.append(row)
    return padded(rows)


def _components(vectors: NDArray[np.float32]) -> Floats:
    """The main ones, half whitened: the label's own direction would outweigh all the others."""
    centred = vectors - vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(centred, rowvar=False))
    scaled = centred @ (axes / variances.clip(1e-8) ** 0.25)[:, -_COMPONENTS:]
    return np.asarray(scaled / max(scaled.std(), 1e-6))
