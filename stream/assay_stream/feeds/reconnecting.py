"""Keeps a platform's stream open."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from typing import Protocol

from assay import AssayError
from assay_stream.backoff import Schedule
from assay_stream.feeds.received import Arrival
from assay_stream.logs import event
from assay_stream.stopping import Stop

log = logging.getLogger(__name__)

# A server that gives one message and hangs up must not be called in a tight loop.
_SECONDS_BETWEEN_CONNECTIONS = 0.25


class DisconnectedError(Exception):
    """The end of a connection, or of a try at one, that another try may get past."""

    def __init__(self, cause: str, schedule: Schedule, at_least: float = 0) -> None:
        super().__init__(cause)
        self.schedule, self.at_least = schedule, at_least


class UnreachableError(DisconnectedError):
    """No connection was made."""


class Platform(Protocol):
    # Grows with each sign of a working stream. An answer of 200 alone is none.
    progress: int

    def connect(self) -> Iterator[Arrival]:
        """Ends in `DisconnectedError`, or in `AssayError` where another try would not help."""


def reconnecting(platform: Platform, stop: Stop) -> Iterator[Arrival]:
    """At once after a connection that worked. Otherwise each kind of failure has its schedule."""
    failures: Counter[Schedule] = Counter()
    is_first = True
    while not stop.is_requested:
        began, progress = time.monotonic(), platform.progress
        try:
            yield from platform.connect()
        except DisconnectedError as error:
            if is_first and isinstance(error, UnreachableError):
                raise AssayError(f"{error}. Check --url, the network and HTTPS_PROXY") from error
            if platform.progress > progress:
                failures.clear()
                pause = round(max(0, began + _SECONDS_BETWEEN_CONNECTIONS - time.monotonic()), 2)
            else:
                failures[error.schedule] += 1
                pause = max(error.schedule(failures[error.schedule]), error.at_least)
            fields = event("retry", cause="platform", seconds=pause, failures=failures.total())
            log.warning("%s. Connecting again in %g s.", error, pause, extra=fields)
            stop.sleep(pause)
        is_first = False
