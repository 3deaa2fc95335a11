"""Files as a source, at full speed or at a steady rate."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from assay.formats.entries import Rejected
from assay.formats.files import read_messages
from assay.formats.layout import Layout
from assay.formats.messages import separate
from assay_stream.feeds.received import Arrival, Received, Source
from assay_stream.stopping import Stop

# Enough to make up for a sleep that overran, and too little for a burst after an outage.
_CATCH_UP_SECONDS = 0.1


def read_files(paths: Sequence[Path], layout: Layout) -> Iterator[Arrival]:
    for path in paths:
        for entry in read_messages(path, layout):
            yield [entry if isinstance(entry, Rejected) else Received(*entry)]


def paced(source: Source, rate: float, stop: Stop) -> Iterator[Arrival]:
    """Each post of a page takes a turn of its own."""
    due = time.monotonic()
    for arrival in source:
        for entry in arrival:
            if isinstance(entry, Rejected):
                yield [entry]
                continue
            for message in separate(entry.value):
                yield [Received(entry.place, message)]
                now = time.monotonic()
                due = max(due, now - _CATCH_UP_SECONDS) + 1 / rate
                stop.sleep(due - now)
