"""Adds up the metrics of several workers, as if one process had counted them."""

from collections.abc import Hashable, Iterable, Mapping
from copy import copy

from prometheus_client import Metric
from prometheus_client.samples import Sample

type Snapshot = list[Metric]

# Times, limits and facts, which are no amounts.
_NOT_SUMMED = ("_created", "_info", "_max_fds", "_start_time_seconds")


class Ledger:
    """No count ever falls: what a worker last reported outlives it."""

    def __init__(self) -> None:
        self._latest: dict[Hashable, Snapshot] = {}
        self._of_the_dead: Snapshot = []

    def update(self, living: Mapping[Hashable, Snapshot | None]) -> None:
        """None is from a worker that did not answer."""
        for worker in self._latest.keys() - living.keys():
            counts = [one for one in self._latest.pop(worker) if one.type not in ("gauge", "info")]
            self._of_the_dead = _merged([self._of_the_dead, counts])
        self._latest |= {worker: found for worker, found in living.items() if found is not None}

    def collect(self) -> Snapshot:
        return _merged([*self._latest.values(), self._of_the_dead])


def _merged(snapshots: Iterable[Snapshot]) -> Snapshot:
    families: dict[str, Metric] = {}
    samples: dict[str, dict[Hashable, Sample]] = {}
    for family in (family for snapshot in snapshots for family in snapshot):
        families.setdefault(family.name, copy(family))
        known = samples.setdefault(family.name, {})
        for sample in family.samples:
            if earlier := known.get(key := (sample.name, *sample.labels.items())):
                values = earlier.value, sample.value
                is_amount = not sample.name.endswith(_NOT_SUMMED)
                known[key] = sample._replace(value=sum(values) if is_amount else min(values))
            else:
                known[key] = sample
    for name, family in families.items():
        family.samples = list(samples[name].values())
    return list(families.values())
