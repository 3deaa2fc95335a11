"""The benchmark's sections. Each is a module with `measure(run, workload) -> Section`."""

from typing import NamedTuple

from benchmarks.speed.workloads import NAMES


class Entry(NamedTuple):
    """The module is imported when its turn comes, so one section needs no other's libraries."""

    module: str
    workloads: tuple[str, ...] = NAMES


# By the name of its marker in docs/speed.md.
SECTIONS: dict[str, Entry] = {}
