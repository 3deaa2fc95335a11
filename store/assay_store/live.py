"""A scorer that keeps up with the store."""

import logging
import threading
from collections.abc import Callable, Iterable
from typing import Self

from assay import Item, Scorer, Verdict
from assay_store import lessons, retention
from assay_store.database import Database
from assay_store.errors import StoreError

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_BETWEEN_SWEEPS = 300


class LiveScorer:
    """Inside a `with` block a thread follows the store. Scoring itself never waits on the database,
    and while that is down, goes on with the evidence that it holds."""

    def __init__(self, scorer: Scorer, database: Database) -> None:
        # Replaced whole, so that a batch is scored by one model and one version of the evidence.
        self.current = scorer
        self._database = database
        self._closing = threading.Event()
        self._threads = [
            threading.Thread(target=self._repeat, args=job, name="assay-store", daemon=True)
            for job in (
                (self.refresh, _SECONDS_BETWEEN_LOOKS),
                (self._sweep, _SECONDS_BETWEEN_SWEEPS),
            )
        ]
        self._lock = threading.Lock()
        self.is_following = True

    def __enter__(self) -> Self:
        self.refresh()
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()

    def score(self, items: Iterable[Item], *, explain: bool = False) -> list[Verdict]:
        return self.current.score(items, explain=explain)

    def refresh(self) -> None:
        """Catch up now, as after a decision made in this process."""
        with self._lock:
            evidence = lessons.refreshed(self._database, self.current.evidence)
            if evidence is not self.current.evidence:
                self.current = self.current.with_evidence(evidence)

    def _sweep(self) -> None:
        retention.expire(self._database)

    def _repeat(self, job: Callable[[], None], seconds: float) -> None:
        while not self._closing.wait(seconds):
            try:
                job()
            except StoreError as error:
                if self.is_following:
                    log.error("%s. Scoring goes on with the evidence at hand.", error)
                self.is_following = False
            else:
                self.is_following = True
