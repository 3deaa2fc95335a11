"""Prometheus metrics of verdicts, the same for the server and the stream job."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple, Self, get_args

import prometheus_client as prometheus

from assay.verdict import Label, ReasonType, Verdict

_ITEMS = (1, 2, 4, 8, 16, 32, 64, 128, 512, 2048)
_SCORES = (0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


class Tally(NamedTuple):
    """What the metrics need of one batch. It is small enough to send to another process."""

    labels: Counter[Label]
    expert_runs: Counter[str]
    scores: list[float]
    set_by: Counter[ReasonType]

    @classmethod
    def of(cls, verdicts: Sequence[Verdict]) -> Self:
        ran = (name for v in verdicts for name, score in v.experts.items() if score is not None)
        scores = [verdict.score for verdict in verdicts if verdict.score is not None]
        # Once a verdict, though two publishers may have checked its claim.
        deciding = ({r.type for r in v.reasons if r.sets_label} for v in verdicts if v.reasons)
        set_by = Counter(kind for kinds in deciding for kind in kinds)
        return cls(Counter(verdict.label for verdict in verdicts), Counter(ran), scores, set_by)


class VerdictMetrics:
    def __init__(self) -> None:
        self.registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        self._model = prometheus.Info("assay_model", "The loaded bundle.", registry=registry)
        self._verdicts = self._counter_by("assay_verdicts", "Verdicts given.", "label")
        self._expert_runs = self._counter_by(
            "assay_expert_runs", "Items that each expert ran on.", "expert"
        )
        self._set_by = self._counter_by("assay_labels_set", "Labels that evidence set.", "by")
        self._batches = prometheus.Histogram(
            "assay_batch_items", "Items scored together.", buckets=_ITEMS, registry=registry
        )
        self._scores = prometheus.Histogram(
            "assay_score", "Scores given.", buckets=_SCORES, registry=registry
        )
        # A series that first appears above zero has no rate.
        for label in get_args(Label):
            self._verdicts(label)
        for kind in ("moderator", "fact_check"):
            self._set_by(kind)

    def describe(self, model: str, device: str, experts: Sequence[str]) -> None:
        self._model.info({"model": model, "device": device})
        for name in experts:
            self._expert_runs(name)

    def observe_batch(self, tally: Tally) -> None:
        if tally.labels:
            self._batches.observe(tally.labels.total())
        self._observe_verdicts(tally)

    def _observe_verdicts(self, tally: Tally) -> None:
        for label, count in tally.labels.items():
            self._verdicts(label).inc(count)
        for name, count in tally.expert_runs.items():
            self._expert_runs(name).inc(count)
        for kind, count in tally.set_by.items():
            self._set_by(kind).inc(count)
        for score in tally.scores:
            self._scores.observe(score)

    def _counter_by(
        self, name: str, meaning: str, label: str
    ) -> Callable[[str], prometheus.Counter]:
        """Looking a label's series up takes longer than counting."""
        return cache(prometheus.Counter(name, meaning, [label], registry=self.registry).labels)
