"""Turns the workers' reports into metrics, health and a line of log now and then."""

import logging
import time
from collections import Counter
from typing import NamedTuple, get_args

import prometheus_client as prometheus

from assay.metrics import VerdictMetrics
from assay_stream.logs import log_totals
from assay_stream.reports import Cause, Committed, Failed, Loaded, Progress, Report

log = logging.getLogger(__name__)

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600)
_SECONDS_BETWEEN_LINES = 30
_SILENT_UNREADY_SECONDS = 60
# Longer than a batch may take, together with every wait for a broker.
_SILENT_DEAD_SECONDS = 420


class _Sighting(NamedTuple):
    at: float
    progress: Progress = Progress(is_reading=False, lag={})


class Monitor(VerdictMetrics):
    """Only what was committed is counted, so a batch that is tried twice counts once."""

    def __init__(self, workers: int = 1) -> None:
        super().__init__()
        self.totals: Counter[str] = Counter(
            dict.fromkeys(
                ("messages", "verdicts", "flagged", "deletions", "dead_letters", "skipped"), 0
            )
        )
        self._logged_at = time.monotonic()
        self._workers = [_Sighting(self._logged_at)] * workers
        self._counters = {
            name: self._counter(name, meaning)
            for name, meaning in {
                "messages": "Input records done.",
                "deletions": "Tombstones written.",
                "dead_letters": "Messages that could not be read.",
            }.items()
        }
        self._skipped = self._counter("skipped", "Messages with nothing to score.", "kind")
        self._failures = self._counter("failures", "Failures that were retried.", "cause")
        self._stages = self._timer("stage", "Time that a batch spends in each stage.", "stage")
        self._delay = self._timer("delay", "Age of a batch's oldest message at its commit.")
        self._lag = self._gauge("lag", "Messages that wait in the input topic.", "partition")
        self._gauge("ready_workers", "Workers that are reading.").set_function(self.ready_workers)
        for cause in get_args(Cause):
            self._failures.labels(cause)

    def observe(self, worker: int, report: Report) -> None:
        now, progress = time.monotonic(), self._workers[worker].progress
        match report:
            case Loaded():
                self.describe(*report)
            case Progress():
                progress = report
            case Committed():
                self._count(report)
            case Failed():
                self._failures.labels(report.cause).inc()
                progress = progress._replace(is_reading=False)
        self._note(worker, _Sighting(now, progress))
        if now - self._logged_at > _SECONDS_BETWEEN_LINES:
            self.log_totals("progress")

    def ready_workers(self) -> int:
        since = time.monotonic() - _SILENT_UNREADY_SECONDS
        return sum(seen.progress.is_reading and seen.at > since for seen in self._workers)

    def is_ready(self) -> bool:
        return self.ready_workers() == len(self._workers)

    def is_alive(self, worker: int | None = None) -> bool:
        """One worker, or all. An outage of the broker does not count: a restart would not help."""
        asked = self._workers if worker is None else [self._workers[worker]]
        return all(time.monotonic() - seen.at < _SILENT_DEAD_SECONDS for seen in asked)

    def log_totals(self, name: str) -> None:
        self._logged_at = time.monotonic()
        log_totals(log, name, self.totals)

    def _count(self, batch: Committed) -> None:
        self.observe_batch(batch.verdicts)
        counts = {name: getattr(batch, name) for name in self._counters}
        for name, count in counts.items():
            self._counters[name].inc(count)
        for kind, count in batch.skipped.items():
            self._skipped.labels(kind).inc(count)
        for stage, seconds in batch.seconds.items():
            self._stages.labels(stage).observe(seconds)
        if batch.delay is not None:
            self._delay.observe(max(0, batch.delay))
        labels = batch.verdicts.labels
        self.totals.update(
            counts,
            verdicts=labels.total(),
            flagged=labels["flagged"],
            skipped=batch.skipped.total(),
        )

    def _note(self, worker: int, sighting: _Sighting) -> None:
        """A partition that has moved to another machine must not be counted on both."""
        before, self._workers[worker] = self._workers[worker], sighting
        held = {partition for seen in self._workers for partition in seen.progress.lag}
        for partition in before.progress.lag.keys() - held:
            self._lag.remove(partition)
        for partition, lag in sighting.progress.lag.items():
            self._lag.labels(partition).set(lag)

    def _counter(self, name: str, meaning: str, *labels: str) -> prometheus.Counter:
        return prometheus.Counter(f"assay_stream_{name}", meaning, labels, registry=self.registry)

    def _gauge(self, name: str, meaning: str, *labels: str) -> prometheus.Gauge:
        return prometheus.Gauge(f"assay_stream_{name}", meaning, labels, registry=self.registry)

    def _timer(self, name: str, meaning: str, *labels: str) -> prometheus.Histogram:
        return prometheus.Histogram(
            f"assay_stream_{name}_seconds",
            meaning,
            labels,
            registry=self.registry,
            buckets=_SECONDS,
        )
