"""The benchmark's sections. Each is a module with `measure(run, workload) -> Section`."""

from typing import NamedTuple

from assay.item import Kind
from benchmarks.speed.workloads import NAMES


class Entry(NamedTuple):
    """The module is imported when its turn comes, so one section needs no other's libraries."""

    module: str
    workloads: tuple[str, ...] = NAMES
    kind: Kind = "post"


# By the name of its marker in docs/speed.md.
SECTIONS = {
    "library": Entry("benchmarks.speed.library"),
    "command": Entry("benchmarks.speed.command"),
    "http": Entry("benchmarks.speed.posts"),
    "articles": Entry("benchmarks.speed.articles", ("default",), "article"),
    "overload": Entry("benchmarks.speed.overload", ("default",)),
    "kafka": Entry("benchmarks.speed.kafka"),
    "start": Entry("benchmarks.speed.start", ("default",)),
    "growth": Entry("benchmarks.speed.growth", ("default",)),
    "costs": Entry("benchmarks.speed.costs", ("default",)),
    "recipes": Entry("benchmarks.speed.recipes", ("default",)),
    "gpu": Entry("benchmarks.speed.gpu"),
}
