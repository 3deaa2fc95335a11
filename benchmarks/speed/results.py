"""What a section of the benchmark is given, and what it gives back."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec import Struct

from assay.limits import WORKER_BYTES
from assay_export.card import table


@dataclass(frozen=True)
class Run:
    """`scratch` is an empty folder, removed afterwards. `scale` is below 1 in a trial run."""

    scratch: Path
    cores: int
    rounds: int = 3
    scale: float = 1.0

    def sized(self, count: int, least: int = 1) -> int:
        return max(least, round(count * self.scale))


class Measured(Struct, frozen=True):
    """One contender. `rates` has the items a second of each round; the rest are medians."""

    name: str
    rates: Sequence[float]
    accuracy: float | None = None
    p50_ms: float | None = None
    p99_ms: float | None = None
    memory_mb: float | None = None
    start_seconds: float | None = None

    @property
    def rate(self) -> float:
        return statistics.median(self.rates)


class Target(Struct, frozen=True):
    subject: str
    wanted: str
    found: str
    met: bool


class Section(Struct, frozen=True):
    """`text` is Markdown with no heading. `rate` is Assay's posts a second, for the sizing."""

    text: str
    targets: Sequence[Target] = ()
    rate: float | None = None
    # False where the machine lacks what it needs. An earlier result then stands.
    ran: bool = True


def in_turns[K, T](rounds: int, turns: Mapping[K, Callable[[int], T]]) -> dict[K, list[T]]:
    """So that a slow spell of the machine falls on all. Each is given the round's number."""
    found: dict[K, list[T]] = {name: [] for name in turns}
    for number in range(rounds):
        for name, turn in turns.items():
            found[name].append(turn(number))
    return found


def rate_of[T](score: Callable[[T], Sized], items: T) -> float:
    started = time.perf_counter()
    return len(score(items)) / (time.perf_counter() - started)


def percentiles_ms(seconds: Sequence[float]) -> tuple[float, float]:
    """p50 and p99, each a time that was seen."""
    p50, p99 = np.percentile(seconds, [50, 99], method="inverted_cdf")
    return 1000 * float(p50), 1000 * float(p99)


def faster(subject: str, ours: Measured, theirs: Measured, times: float) -> Target:
    ratio = ours.rate / theirs.rate
    # Rounded down, so that a miss never reads as the target.
    return Target(subject, f"{times:g}x", f"{int(ratio * 100) / 100:.2f}x", ratio >= times)


def within_memory(subject: str, peak_mb: float) -> Target:
    most_mb = WORKER_BYTES / 1e6
    return Target(subject, f"under {most_mb:.0f} MB", f"{peak_mb:.0f} MB", peak_mb < most_mb)


def provided(target: Target, wanted: str, found: str, holds: bool) -> Target:
    """The target, with one more condition."""
    both = f"{target.wanted}, {wanted}", f"{target.found}, {found}"
    return Target(target.subject, *both, target.met and holds)


def figure(value: float | None) -> str:
    """To three digits, or more where it has more before the point."""
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


def compared(contenders: Sequence[Measured], unit: str = "Posts/s") -> str:
    """A table, without the columns that none of them has."""
    columns = {
        "": [one.name for one in contenders],
        "Accuracy": ["" if one.accuracy is None else f"{one.accuracy:.2%}" for one in contenders],
        unit: [figure(one.rate) for one in contenders],
        "Range": [f"{figure(min(one.rates))} to {figure(max(one.rates))}" for one in contenders],
        "p50, ms": [figure(one.p50_ms) for one in contenders],
        "p99, ms": [figure(one.p99_ms) for one in contenders],
        "Memory, MB": [figure(one.memory_mb) for one in contenders],
        "Start, s": [figure(one.start_seconds) for one in contenders],
    }
    filled = {name: cells for name, cells in columns.items() if any(cells)}
    return table(list(filled), zip(*filled.values(), strict=True))
