"""One worker's loop: score a batch, store its flags, and commit what it gave with its offsets.

After any failure the worker drops its connections and starts again from the committed offsets,
as it would after a crash. So there is one way to recover, and no state to repair.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import msgspec
from kafka import KafkaConsumer
from kafka.errors import KafkaError

from assay import AssayError
from assay_store.errors import StoreError
from assay_stream.backoff import OUTAGE
from assay_stream.broker import Broker, require_uncompacted
from assay_stream.dead_letters import ORIGIN, Packer
from assay_stream.desk import Desk
from assay_stream.intake import BATCH_SECONDS, Batch, Intake, incoming
from assay_stream.logs import event
from assay_stream.pipeline import ModelError, Outcome, process
from assay_stream.reports import Cause, Committed, Failed, Loaded, Progress, Report
from assay_stream.sending import Outgoing
from assay_stream.stopping import Stop
from assay_stream.writer import (
    WRITE_SECONDS,
    OversizeError,
    Position,
    Transactions,
    Writer,
)

log = logging.getLogger(__name__)

_CAUSES: dict[type[Exception], Cause] = {ModelError: "model", StoreError: "database"}


@dataclass(frozen=True)
class Settings:
    broker: Broker
    input: str
    output: str
    dead_letter: str
    group: str
    exactly_once: bool
    session_timeout: int

    def __post_init__(self) -> None:
        if len({self.input, self.output, self.dead_letter}) < 3:
            raise AssayError("--input, --output and --dead-letter must be three different topics")
        if not self.group:
            raise AssayError("--group cannot be empty")


@dataclass
class Worker:
    """`name` is unique in the cluster, and passes to the worker that replaces this one."""

    name: str
    desk: Desk
    settings: Settings
    report: Callable[[Report], None]
    stop: Stop
    # Until then a failure is more likely a mistake in the options than an outage, and is raised.
    has_started: bool = False
    _failures: int = 0
    _model: str | None = None

    def run(self) -> None:
        """Once a stop is requested, the batch under way is finished and committed."""
        while not self.stop.is_requested:
            try:
                self._work()
            except (AssayError, KafkaError) as error:
                if not self.has_started:
                    raise error if isinstance(error, AssayError) else self._refusal(error) from None
                cause = _CAUSES.get(type(error), "broker")
                self.report(Failed(cause))
                self._failures += 1
                pause = OUTAGE(self._failures)
                log.warning(
                    "%s. Nothing is lost: trying again in %g s.",
                    *(error, pause),
                    extra=event("retry", cause=cause),
                )
                self.stop.sleep(pause)

    def _work(self) -> None:
        with self._connect() as (consumer, intake, writer):
            while not self.stop.is_requested:
                batch = intake.take()
                self.has_started = self.has_started or batch is not None or intake.is_reading
                self._announce_model()
                self.report(Progress(intake.is_reading, intake.lag(batch)))
                if batch:
                    self._handle(batch, consumer, writer)
                    self._failures = 0

    def _announce_model(self) -> None:
        if (scorer := self.desk.scorer).model != self._model:
            self._model = scorer.model
            self.report(Loaded.of(scorer))

    def _handle(self, batch: Batch, consumer: KafkaConsumer, writer: Writer) -> None:
        for outcome in process(self.desk.score, [incoming(record) for record in batch.records]):
            done, batch = batch.split(outcome.messages)
            self.desk.store(outcome)
            with outcome.timing("write"):
                self._commit(consumer, writer, outcome, done.position())
            self.report(Committed.of(outcome, done.age()))
            if self.stop.is_requested:
                return

    @contextmanager
    def _connect(self) -> Iterator[tuple[KafkaConsumer, Intake, Writer]]:
        settings = self.settings
        transactions = Transactions(self.name, settings.session_timeout)
        with settings.broker.consumer(
            group_id=settings.group,
            session_timeout_ms=settings.session_timeout * 1000,
            heartbeat_interval_ms=min(1000, settings.session_timeout * 250),
            max_poll_interval_ms=BATCH_SECONDS * 1000,
        ) as consumer:
            intake = Intake(consumer, settings.input)
            topics = [settings.output, settings.dead_letter]
            writer = Writer(
                settings.broker, topics, transactions if settings.exactly_once else None
            )
            with closing(writer):
                require_uncompacted(settings.broker, settings.dead_letter)
                log.info(
                    "Reading %s, and writing verdicts to %s.",
                    *(settings.input, settings.output),
                    extra=event("connected", worker=self.name),
                )
                yield consumer, intake, writer

    def _commit(
        self, consumer: KafkaConsumer, writer: Writer, outcome: Outcome, position: Position
    ) -> None:
        results = [
            Outgoing(
                self.settings.output,
                msgspec.json.encode(verdict) if verdict else None,
                key.encode(),
                [(ORIGIN, origin.encode())],
            )
            for origin, key, verdict, _ in outcome.results
        ]
        letters = Packer(self.settings.dead_letter, outcome.dead_letters)
        while True:
            try:
                writer.write([*letters.records(), *results], position)
                break
            except OversizeError as refusal:
                letters.shrink(refusal)
        if not self.settings.exactly_once:
            consumer.commit(position.offsets, timeout_ms=WRITE_SECONDS * 1000)

    def _refusal(self, error: KafkaError) -> AssayError:
        return AssayError(
            f"cannot read {self.settings.input} as the group {self.settings.group} ({error}). "
            "Check the user's ACLs, and that the broker allows the --session-timeout"
        )
