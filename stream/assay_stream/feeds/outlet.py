"""Writes to the input topic in order, through outages and past messages that it refuses."""

import itertools
import logging
from collections.abc import Iterator, Sequence

from kafka.errors import AuthorizationError

from assay import AssayError
from assay_stream.backoff import OUTAGE
from assay_stream.broker import Broker, BrokerError
from assay_stream.logs import event
from assay_stream.sending import Outgoing
from assay_stream.stopping import Stop
from assay_stream.writer import OversizeError, Writer, size_of

log = logging.getLogger(__name__)

# A topic's limit counts compressed bytes, so one large record that fitted vouches for no other.
_ALWAYS_ALONE_BYTES = 64 * 1024


class Outlet:
    """A refused batch does not tell which of its records were written.

    So a record that is larger than any the topic has taken is written alone.
    """

    def __init__(self, broker: Broker, topic: str, stop: Stop) -> None:
        self.topic = topic
        self._broker, self._stop = broker, stop
        self._writer: Writer | None = Writer(broker, [topic])
        self._fitting_bytes = 0
        self._has_written = False

    def close(self) -> None:
        if self._writer:
            self._writer.close()
        self._writer = None

    def write(self, records: Sequence[Outgoing]) -> list[OversizeError]:
        """Return once the broker holds every record, but for those that it refuses."""
        return [refusal for run in self._runs(records) for refusal in self._write_run(run)]

    def _runs(self, records: Sequence[Outgoing]) -> Iterator[list[Outgoing]]:
        run: list[Outgoing] = []
        for record in records:
            if size_of(record) <= self._fitting_bytes:
                run.append(record)
                continue
            if run:
                yield run
            yield [record]
            run = []
        if run:
            yield run

    def _write_run(self, run: list[Outgoing]) -> list[OversizeError]:
        try:
            self._insist(run)
        except OversizeError as refusal:
            self._fitting_bytes = min(self._fitting_bytes, size_of(refusal.record) - 1)
            return [refusal, *self.write([other for other in run if other is not refusal.record])]
        self._has_written = True
        self._fitting_bytes = min(max(self._fitting_bytes, size_of(run[0])), _ALWAYS_ALONE_BYTES)
        return []

    def _insist(self, run: list[Outgoing]) -> None:
        for failures in itertools.count(1):
            try:
                self._writer = self._writer or Writer(self._broker, [self.topic])
                self._writer.write(run)
                return
            except OversizeError:
                raise
            except AssayError as error:
                self.close()
                self._wait_after(error, OUTAGE(failures))

    def _wait_after(self, error: AssayError, pause: float) -> None:
        if isinstance(error.__cause__, AuthorizationError) and not self._has_written:
            raise BrokerError(f"{error}. Allow this user to write to {self.topic}") from error
        if self._stop.is_requested:
            raise BrokerError(
                f"stopped with messages that are not in {self.topic}: {error}. "
                "Start the feed again when Kafka is back"
            ) from error
        fields = event("retry", cause="broker", seconds=pause)
        log.warning("%s. Trying again in %g s.", error, pause, extra=fields)
        self._stop.sleep(pause)
