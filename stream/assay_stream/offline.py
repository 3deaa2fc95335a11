"""The job's pipeline on a file, with no broker."""

import itertools
import logging
from pathlib import Path
from typing import BinaryIO

import msgspec

from assay.formats.files import Rejected, read_messages
from assay_stream.arrivals import arriving
from assay_stream.desk import Desk
from assay_stream.logs import event
from assay_stream.monitor import Monitor
from assay_stream.pipeline import Incoming, Outcome, Result, process
from assay_stream.reports import Committed, Loaded, Progress
from assay_stream.stopping import Stop

log = logging.getLogger(__name__)


def run(
    desk: Desk, path: Path, out: BinaryIO, with_keys: bool, monitor: Monitor, stop: Stop
) -> None:
    """Write a line of JSON for each verdict, and log each message that cannot be read."""
    monitor.observe(0, Loaded.of(desk.scorer))
    for entries in arriving(read_messages(path), _size, stop):
        rejected = [
            (Incoming(e.place, None), str(e.error)) for e in entries if isinstance(e, Rejected)
        ]
        messages = [Incoming(*entry) for entry in entries if not isinstance(entry, Rejected)]
        unread = [Outcome(len(rejected), dead_letters=rejected)] if rejected else []
        for outcome in itertools.chain(unread, process(desk.score, messages)):
            for message, error in outcome.dead_letters:
                fields = event("dead_letter", origin=message.origin)
                log.warning("%s: %s", message.origin, error, extra=fields)
            desk.store(outcome)
            with outcome.timing("write"):
                lines = [_line(r, with_keys) for r in outcome.results if r.verdict or with_keys]
                out.write(msgspec.json.Encoder().encode_lines(lines))
                out.flush()
            monitor.observe(0, Committed.of(outcome))
        monitor.observe(0, Progress(is_reading=True, lag={}))


def _size(entry: tuple[str, bytes] | Rejected) -> int:
    return 0 if isinstance(entry, Rejected) else len(entry[1])


def _line(result: Result, with_keys: bool) -> object:
    return {"key": result.key, "verdict": result.verdict} if with_keys else result.verdict
