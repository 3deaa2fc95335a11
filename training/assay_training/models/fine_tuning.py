"""The loop that trains a network. A resumed run ends where an unbroken one would."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from assay.arrays import Floats, Indices, Tensors
from assay.features.base import Inputs
from assay.passages import by_length, in_row_order, take_passages
from assay_training.models.base import Job

log = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 30.0
_PASSAGES_PER_CALL = 64
_WARM_UP_SHARE = 0.1
_LABEL_SMOOTHING = 0.02
# Batches hold passages of like length. This much noise, in tokens, varies them between epochs.
_LENGTH_JITTER = 8


class Step(NamedTuple):
    passages: Indices
    labels: Indices


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def forward(module: torch.nn.Module, tensors: Tensors, rows: Indices) -> torch.Tensor:
    device = next(module.parameters()).device
    batch = take_passages(tensors, rows)
    outputs: torch.Tensor = module(**{k: torch.from_numpy(v).to(device) for k, v in batch.items()})
    return outputs


def predict(module: torch.nn.Module, tensors: Tensors) -> Floats:
    module.to(best_device())
    groups = by_length(tensors, _PASSAGES_PER_CALL)
    with torch.no_grad():
        outputs = [forward(module, tensors, rows).cpu().numpy() for rows in groups]
    # Saved from the CPU, a run can be exported on a machine with no GPU.
    module.cpu()
    return in_row_order(outputs, groups).astype(np.float64)


def plan_steps(
    inputs: Inputs, job: Job, epochs: int, epoch_items: int | None, batch_size: int
) -> list[Step]:
    """Every batch of the run. An epoch shows one passage of an item, chosen at random."""
    random = np.random.default_rng(job.seed)
    lengths = inputs.tensors["attention_mask"].sum(axis=1)
    steps = []
    for _ in range(epochs):
        drawn, passages = draw_passages(inputs, job, epoch_items or len(job.labels), random)
        batches = like_batches(lengths[passages], batch_size, random)
        steps += [Step(passages[batch], job.labels[drawn[batch]]) for batch in batches]
    return steps


def draw_passages(
    inputs: Inputs, job: Job, count: int, random: np.random.Generator
) -> tuple[Indices, Indices]:
    """Places among the job's items, and a passage of each."""
    first, end = (np.searchsorted(inputs.owners, job.rows, side) for side in ("left", "right"))
    drawn = _draw(job.weights, count, random)
    return drawn, random.integers(first[drawn], end[drawn])


def like_batches(lengths: Indices, size: int, random: np.random.Generator) -> list[Indices]:
    order = np.argsort(lengths + random.uniform(0, _LENGTH_JITTER, len(lengths)))
    starts = random.permutation(np.arange(0, len(order), size))
    return [order[start : start + size] for start in starts]


def _draw(weights: Floats, count: int, random: np.random.Generator) -> Indices:
    """In proportion to weight. Systematic, so that no item is drawn twice before it is due."""
    order = random.permutation(len(weights))
    ends = np.cumsum(weights[order])
    marks = (np.arange(count) + random.random()) * ends[-1] / count
    return np.asarray(order[np.searchsorted(ends, marks)])


def fine_tune(
    module: torch.nn.Module, tensors: Tensors, steps: Sequence[Step], rate: float, job: Job
) -> None:
    def loss(step: Step) -> torch.Tensor:
        logits = forward(module, tensors, step.passages)
        targets = step.labels * (1 - 2 * _LABEL_SMOOTHING) + _LABEL_SMOOTHING
        return torch.nn.functional.binary_cross_entropy_with_logits(
            logits, logits.new_tensor(targets)
        )

    minimise(loss, module, steps, rate, job)


def minimise[T](
    loss: Callable[[T], torch.Tensor],
    module: torch.nn.Module,
    steps: Sequence[T],
    rate: float,
    job: Job,
) -> None:
    device = best_device()
    module.to(device).train()
    parameters = [parameter for parameter in module.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(parameters, fused=True)
    start = 0
    if job.checkpoint.exists():
        start, weights, moments = torch.load(job.checkpoint, map_location=device)
        module.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    log.info("Training on %s, from step %d of %d.", device, start + 1, len(steps))

    saved_at = time.monotonic()
    for number, step in enumerate(steps[start:], start + 1):
        torch.manual_seed(job.seed + number)
        optimiser.param_groups[0]["lr"] = rate * _schedule(number, len(steps))
        loss(step).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
            draft = job.checkpoint.with_suffix(".draft")
            torch.save((number, module.state_dict(), optimiser.state_dict()), draft)
            draft.replace(job.checkpoint)
            saved_at = time.monotonic()
        job.progress(number, len(steps))


def _schedule(number: int, total: int) -> float:
    """Up in a straight line, then down in one."""
    peak = _WARM_UP_SHARE * total
    return min(number / peak, (total + 1 - number) / (total + 1 - peak))
