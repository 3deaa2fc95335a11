"""Assay on a GPU, against a half-precision transformers model on the same one."""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from assay import Item, Scorer
from assay.arrays import sigmoid
from assay.batches import batches
from assay.cuda import require_gpu
from assay.errors import DeviceError
from assay_cli.options import run_folder
from benchmarks.speed.contenders import ROUND_ITEMS, WHOLE
from benchmarks.speed.peers import Predict
from benchmarks.speed.peers.fitting import minilm_for
from benchmarks.speed.results import (
    Measured,
    Run,
    Section,
    compared,
    faster,
    in_turns,
    percentiles_ms,
)
from benchmarks.speed.workloads import Workload

ENCODER, PEER = "Its encoder on every post", "MiniLM, transformers, half precision"
_TIMES = 2
_SINGLE_CALLS = 300

type Score = Callable[[Sequence[Item]], Sequence[float | None]]


def measure(run: Run, workload: Workload) -> Section:
    try:
        require_gpu()
    except DeviceError as error:
        return Section(f"Not run: {error.cause}.", ran=False)
    scorer = Scorer.load(workload.bundle, "cuda")
    return compare(run, workload, contenders(scorer, _peer(workload)))


def contenders(scorer: Scorer, peer: Predict) -> dict[str, Score]:
    """Each from items to scores, in this process, with cleaning and tokenising included."""
    encoder = scorer.ensemble.experts["encoder"]
    return {
        WHOLE: lambda items: [verdict.score for verdict in scorer.score(items)],
        ENCODER: lambda items: [
            score for batch in batches(items) for score in sigmoid(encoder.logits(batch)).tolist()
        ],
        PEER: lambda items: peer([item.wording for item in items]),
    }


def compare(run: Run, workload: Workload, entered: Mapping[str, Score]) -> Section:
    count = run.sized(ROUND_ITEMS)

    def rate(score: Score, number: int) -> float:
        return count / _seconds(score, workload.items(count, number * count))

    # This comes first, since it also warms each one up.
    real = [row.item for row in workload.rows]
    accuracies = {name: workload.accuracy(score(real)) for name, score in entered.items()}
    rates = in_turns(run.rounds, {name: partial(rate, score) for name, score in entered.items()})
    singles = workload.items(run.sized(_SINGLE_CALLS), run.rounds * count)
    found = {}
    for name, score in entered.items():
        p50, p99 = percentiles_ms([_seconds(score, [item]) for item in singles])
        found[name] = Measured(name, rates[name], accuracies[name], p50, p99)
    target = faster("GPU, against transformers", found[WHOLE], found[PEER], _TIMES)
    return Section(compared(list(found.values())), [target])


def _seconds(score: Score, items: Sequence[Item]) -> float:
    started = time.perf_counter()
    score(items)
    return time.perf_counter() - started


def _peer(workload: Workload) -> Predict:
    # Both import torch, which a machine with no GPU need not wait for.
    from assay_training import checkpoints  # noqa: PLC0415
    from benchmarks.speed.peers.minilm_half import on_device  # noqa: PLC0415

    folder = minilm_for(workload)
    run = run_folder(workload.cache / f"minilm-{workload.name}")
    module = checkpoints.load(run / "fitted.pickle").models["encoder"].module
    return on_device(module, folder, "cuda")
