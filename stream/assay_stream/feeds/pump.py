"""Moves what a source gives to the input topic. While Kafka is slow, the source is not read."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence

from assay.errors import TooLargeError
from assay.formats.entries import Rejected
from assay.limits import check_size
from assay_stream.arrivals import arriving
from assay_stream.feeds.outlet import Outlet
from assay_stream.feeds.received import Arrival, Mark, Received, Source
from assay_stream.feeds.routing import route
from assay_stream.logs import event, log_totals
from assay_stream.sending import Outgoing
from assay_stream.stopping import Stop

log = logging.getLogger(__name__)

type _Acknowledge = Callable[[Sequence[Mark]], None]

_SECONDS_BETWEEN_LINES = 30
# What an entry weighs besides its bytes, so that a flood of empty lines fills a batch too.
_ENTRY_BYTES = 128


def pump(
    source: Source, outlet: Outlet, stop: Stop, acknowledge: _Acknowledge | None = None
) -> Counter[str]:
    """`acknowledge` gets each batch's marks once the broker holds it, and none while idle."""
    totals = Counter(posts=0, deletions=0, unreadable=0, notices=0, not_sent=0)
    logged_at = time.monotonic()
    try:
        for arrivals in arriving(source, _size, stop):
            entries = [entry for arrival in arrivals for entry in arrival]
            totals.update(_send(entries, outlet))
            if acknowledge:
                acknowledge([e.mark for e in entries if isinstance(e, Received) and e.mark])
            if time.monotonic() - logged_at > _SECONDS_BETWEEN_LINES:
                log_totals(log, "progress", totals)
                logged_at = time.monotonic()
    finally:
        log_totals(log, "stopped", totals)
    return totals


def _send(entries: Arrival, outlet: Outlet) -> Counter[str]:
    counts: Counter[str] = Counter()
    records: list[Outgoing] = []
    origins: dict[int, tuple[str, str]] = {}

    def pass_over(place: str, cause: Exception, key: bytes | None = None) -> None:
        counts["not_sent"] += 1
        fields = event("not_sent", origin=place, key=key.decode() if key else None)
        log.error("%s is not sent: %s.", place, cause, extra=fields)

    for entry in entries:
        if isinstance(entry, Rejected):
            pass_over(*entry)
            continue
        try:
            check_size(entry.value)
        except TooLargeError as error:
            pass_over(entry.place, error)
            continue
        for kind, value, key in route(entry.value):
            counts[kind] += 1
            if kind != "notices":
                records.append(record := Outgoing(outlet.topic, value, key, []))
                origins[id(record)] = entry.place, kind
    for refusal in outlet.write(records):
        place, total = origins[id(refusal.record)]
        counts[total] -= 1
        pass_over(place, refusal, refusal.record.key)
    return counts


def _size(arrival: Arrival) -> int:
    values = sum(len(entry.value) for entry in arrival if isinstance(entry, Received))
    return values + _ENTRY_BYTES * len(arrival)
