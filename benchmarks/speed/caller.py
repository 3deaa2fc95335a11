"""A program that calls one contender as a library: PEER MODEL THREADS, with `assay` for a peer.

It obeys one line of JSON at a time, and answers each with one.
"""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from benchmarks.speed import peers


def main(name: str, model: str, threads: str) -> None:
    decode, score, value = _loaded(name, Path(model), int(threads))
    items: list[Any] = []
    for line in sys.stdin:
        answer: object = None
        match msgspec.json.decode(line):
            case ["read", path, first, step]:
                items = [decode(one) for one in Path(path).read_bytes().splitlines()[first::step]]
            case ["time"]:
                answer = len(score(items))
            case ["score"]:
                answer = [value(result) for result in score(items)]
            case ["singly"]:
                answer = [_seconds(score, item) for item in items]
        print(msgspec.json.encode(answer).decode(), flush=True)


def _loaded(
    name: str, model: Path, threads: int
) -> tuple[Callable[[bytes], Any], Callable[[Any], Sequence[Any]], Callable[[Any], float | None]]:
    """How it reads a line, scores a list of those, and gets a number from a result."""
    if name != "assay":
        texts = msgspec.json.Decoder(peers.Text)
        return lambda line: texts.decode(line).wording, peers.load(name, model), float
    from assay import Item, Scorer  # noqa: PLC0415

    scorer = Scorer.load(model, "cpu", threads=threads)
    return msgspec.json.Decoder(Item).decode, scorer.score, lambda verdict: verdict.score


def _seconds(score: Callable[[Any], object], item: object) -> float:
    started = time.perf_counter()
    score([item])
    return time.perf_counter() - started


if __name__ == "__main__":
    main(*sys.argv[1:])
