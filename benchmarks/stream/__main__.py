"""Runs the stream job against a local Apache Kafka: faults, and memory under a backlog."""

import argparse
import itertools
import os
import random
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.stream import load
from benchmarks.stream.faults import Drill
from benchmarks.stream.messages import tweets
from benchmarks.stream.topics import Topics
from local_broker import LocalBroker, free_port


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench-stream", description=__doc__)
    parser.add_argument("--only", choices=_PARTS, action="append")
    parser.add_argument("--data", type=Path, default=os.environ.get("ASSAY_DATA", "../shared/data"))
    parser.add_argument("--seed", type=int, default=0, help="of the faults")
    parser.add_argument("--delivery", default="exactly-once", help="in the faults")
    options = parser.parse_args()
    if not (options.data / "ordinary").exists():
        sys.exit(f"error: no data in {options.data}. Set ASSAY_DATA to the data folder")
    with tempfile.TemporaryDirectory() as folder, LocalBroker(Path(folder), free_port()) as broker:
        for name in options.only or _PARTS:
            _PARTS[name](broker, options)


def _faults(broker: LocalBroker, options: argparse.Namespace) -> None:
    faults = [
        *[Drill.kill] * 4,
        *[Drill.kill_in_transaction, Drill.pause] * 2,
        *[Drill.kill_job, Drill.pause_in_transaction, Drill.restart_broker, Drill.kill_broker],
    ]
    random.Random(options.seed).shuffle(faults)
    drill = Drill(broker, ["--delivery", options.delivery], options.seed)
    print(drill.run(tweets(options.data), 200_000, faults), flush=True)


def _memory(broker: LocalBroker, options: argparse.Namespace) -> None:
    samples = load.drain(_backlog(broker, options.data, 1_000_000), 1_000_000, workers=1)
    for mark in (100_000, 250_000, 500_000, 1_000_000):
        now = load.first_past(samples, mark)
        peak = max(sample.megabytes for sample in samples if sample.at <= now.at)
        print(f"After {mark:,} messages: {now.megabytes:.0f} MB, at most {peak:.0f}.", flush=True)


def _backlog(broker: LocalBroker, data: Path, count: int) -> Topics:
    topics = Topics(broker.address, partitions=4)
    topics.send(itertools.islice(tweets(data), count), compression="lz4")
    return topics


_PARTS: dict[str, Callable[[LocalBroker, argparse.Namespace], None]] = {
    "faults": _faults,
    "memory": _memory,
}

if __name__ == "__main__":
    main()
