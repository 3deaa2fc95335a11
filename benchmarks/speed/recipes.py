"""Training with each paper's recipe on a small sample, and scoring with what that gives."""

import random
import resource
import statistics
from functools import partial
from pathlib import Path

import msgspec

from assay import Item, Scorer
from assay_export.card import table
from assay_training.checkpoints import digest, once
from assay_training.recipe_files import load_recipe
from benchmarks.speed.processes import ASSAY, ONE_THREAD, finished
from benchmarks.speed.results import Run, Section, figure, in_turns, rate_of
from benchmarks.speed.workloads import Workload

# With the posts that each scores in a round.
RECIPES = {
    "gated": 8_000,
    "legitimacy": 4_000,
    "weighted-voting": 2_000,
    "soft-three-level": 1_000,
    "bert-ensemble": 32,
}
_TRAINING_ROWS = 500


def measure(run: Run, workload: Workload) -> Section:
    turns, seconds = {}, {}
    for recipe, most in RECIPES.items():
        bundle, seconds[recipe] = trained_on_sample(recipe, workload, run.scratch)
        scorer, count = Scorer.load(bundle, "cpu"), run.sized(most, 4)
        scorer.warm_up()
        turns[recipe] = partial(_rate, scorer, workload.items(run.rounds * count), count)
    rows = [
        [f"`{recipe}`", figure(seconds[recipe]), figure(statistics.median(rates))]
        for recipe, rates in in_turns(run.rounds, turns).items()
    ]
    training = f"CPU seconds to train on {_TRAINING_ROWS} posts, and export"
    return Section(table(["Recipe", training, "Posts/s"], rows))


def trained_on_sample(recipe: str, workload: Workload, scratch: Path) -> tuple[Path, float]:
    """The bundle, and the CPU seconds that it took. Both are kept, until the recipe changes."""
    folder = workload.cache / "recipes" / f"{recipe}-{digest(load_recipe(recipe))}"
    folder.mkdir(parents=True, exist_ok=True)

    def train() -> float:
        rows = random.Random(0).sample(workload.rows_of("train"), _TRAINING_ROWS)
        labelled = (
            msgspec.to_builtins(r.item) | {"label": "fake" if r.fake else "real"} for r in rows
        )
        (data := scratch / "sample.jsonl").write_bytes(
            msgspec.json.Encoder().encode_lines(labelled)
        )
        options = "--data", data, "--out", folder / "bundle", "--run", scratch / recipe
        before = _children_seconds()
        finished([*ASSAY, "train", recipe, *options], scratch, ONE_THREAD)
        return _children_seconds() - before

    return folder / "bundle", once(folder / "seconds.pickle", train)


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _rate(scorer: Scorer, items: list[Item], count: int, number: int) -> float:
    return rate_of(scorer.score, items[number * count : (number + 1) * count])
