"""Times the `gated` bundle against its peers on Constraint's test posts."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from assay import Item, Scorer
from assay.graphs import usable_cores
from assay_training.data import read_labelled
from assay_training.rows import read_rows
from assay_training.sources import Sources
from assay_training.splits import make_splits
from benchmarks import peers

_ROUNDS = 7
_BUNDLE = "Assay, gated bundle"


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("ASSAY_DATA", "../shared/data"))
    parser.add_argument("--model", type=Path, help="a trained bundle; otherwise one is trained")
    options = parser.parse_args()
    train, validation, test = (
        options.data / "posts" / f"constraint_{part}.jsonl.gz" for part in ("train", "val", "test")
    )
    if not test.exists():
        sys.exit(f"error: {test} not found. Set ASSAY_DATA to the data folder")
    model = options.model or _trained(train, validation, test)

    scorer = Scorer.load(model, "cpu")
    rows = read_labelled([test])[test]
    items, labels = [row.item for row in rows], np.array([row.fake for row in rows])
    same_rows = make_splits(
        read_rows(Sources([train], [validation], [test])), folds=2, seed=0
    ).train
    with peers.character_tfidf(same_rows, usable_cores()) as tfidf:
        contenders = {
            _BUNDLE: peers.bundle(scorer),
            "Its encoder on every post, int8": peers.encoder_on_every_post(scorer),
            "scikit-learn character TF-IDF + SVM": tfidf,
        }
        accuracy = {name: np.mean(call(items) == labels) for name, call in contenders.items()}
        rates = _rates(contenders, items)

    share = np.mean([verdict.experts["encoder"] is not None for verdict in scorer.score(items)])
    print(f"{len(items):,} posts, {usable_cores()} cores, median of {_ROUNDS} rounds.")
    print(f"{scorer.model} ran its encoder on {share:.1%} of them.\n")
    print("| Scorer | Accuracy | Posts/s | Range | Assay's speed |\n|---|---|---|---|---|")
    for name, found in rates.items():
        median = statistics.median(found)
        print(
            f"| {name} | {accuracy[name]:.2%} | {median:,.0f} | {min(found):,.0f} to "
            f"{max(found):,.0f} | {statistics.median(rates[_BUNDLE]) / median:.1f}x |"
        )


def _trained(train: Path, validation: Path, test: Path) -> Path:
    """Training resumes from its run folder, so only the first benchmark waits for it."""
    out = Path("build", "constraint")
    options = ["--data", train, "--val", validation, "--test", test, "--out", out]
    command = [sys.executable, "-m", "assay_cli", "train", "gated", *map(str, options)]
    subprocess.run(command, check=True)
    return out


def _rates(
    contenders: Mapping[str, peers.Contender], items: Sequence[Item]
) -> dict[str, list[float]]:
    """They take turns, so that a slow spell of the machine falls on all. None has a cache."""
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(_ROUNDS):
        for name, call in contenders.items():
            started = time.perf_counter()
            call(items)
            rates[name].append(len(items) / (time.perf_counter() - started))
    return rates


if __name__ == "__main__":
    main()
