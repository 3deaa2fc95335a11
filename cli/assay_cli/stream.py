"""`assay stream`"""

import gc
import logging
import sys
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from assay_cli.kafka_options import (
    DeadLetterOption,
    DeliveryOption,
    GroupOption,
    InputOption,
    LogFormatOption,
    broker_from,
    dead_letter_topic,
)
from assay_cli.option_groups import with_options
from assay_cli.options import (
    DatabaseOption,
    DeviceOption,
    EvidenceOption,
    FalseAlarmsOption,
    ModelOption,
    load_scorer,
)
from assay_cli.terminal import start_logging
from assay_stream.logs import LogFormat
from assay_stream.stopping import Stop

if TYPE_CHECKING:
    from assay import Scorer
    from assay_stream.broker import Broker
    from assay_stream.desk import Desk

log = logging.getLogger(__name__)

# A batch makes hardly any cycles, and by default the collector would walk its objects many times.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


@with_options(broker=broker_from)
def stream(
    broker: Broker | None,
    input_topic: InputOption = "posts",
    output: Annotated[
        str, typer.Option(envvar="ASSAY_OUTPUT", metavar="TOPIC", help="The topic for verdicts.")
    ] = "verdicts",
    dead_letter: DeadLetterOption = None,
    group: GroupOption = "assay",
    workers: Annotated[
        int, typer.Option(envvar="ASSAY_WORKERS", min=1, max=256, help="Processes in the group.")
    ] = 1,
    delivery: DeliveryOption = "exactly-once",
    session_timeout: Annotated[
        int,
        typer.Option(
            envvar="ASSAY_SESSION_TIMEOUT",
            min=1,
            max=300,
            metavar="SECONDS",
            help="How long a dead worker holds its partitions, and its open transaction.",
        ),
    ] = 10,
    source: Annotated[
        Path | None,
        typer.Option(
            "--from",
            envvar="ASSAY_FROM",
            metavar="FILE",
            help="Use no broker: read this file, or - for standard input, and print the verdicts.",
        ),
    ] = None,
    keys: Annotated[
        bool,
        typer.Option("--keys", envvar="ASSAY_KEYS", help="With --from, print keys and deletions."),
    ] = False,
    db: DatabaseOption = None,
    store: Annotated[
        bool,
        typer.Option(
            envvar="ASSAY_STORE",
            help="Use the database: queue flagged posts for moderators, and take evidence from it.",
        ),
    ] = True,
    evidence: EvidenceOption = True,
    decisions: Annotated[
        str | None,
        typer.Option(
            envvar="ASSAY_DECISIONS", metavar="TOPIC", help="Publish moderators' decisions there."
        ),
    ] = None,
    model: ModelOption = None,
    device: DeviceOption = "auto",
    false_alarms: FalseAlarmsOption = None,
    metrics_port: Annotated[
        int | None,
        typer.Option(
            envvar="ASSAY_METRICS_PORT",
            min=1,
            max=65535,
            help="For /metrics, /healthz and /readyz.",
        ),
    ] = None,
    metrics_host: Annotated[str, typer.Option(envvar="ASSAY_METRICS_HOST")] = "127.0.0.1",
    log_format: LogFormatOption = None,
) -> None:
    """Score the messages of a Kafka topic, and write their verdicts to another."""
    from assay.machine import usable_cores
    from assay_stream.monitor import Monitor

    if not source and not broker:
        raise typer.BadParameter("give --bootstrap-servers HOST:PORT, or --from FILE")
    if decisions and (source or not store):
        raise typer.BadParameter("--decisions needs a broker and the store")
    start_logging(log_format)
    stop, monitor = Stop.on_signals(), Monitor(1 if source else workers)
    threads = max(1, usable_cores() // (1 if source else workers))
    load = partial(load_scorer, model, device, false_alarms, threads)
    prepare = partial(_prepare, log_format, store, evidence, db, load)
    if metrics_port:
        from assay_stream import health

        health.serve(monitor, metrics_host, metrics_port)
    if source:
        from assay_stream import offline

        with prepare() as desk:
            offline.run(desk, source, sys.stdout.buffer, keys, monitor, stop)
    elif broker:
        from assay_store.database import Database
        from assay_stream.job import Settings
        from assay_stream.publisher import publishing
        from assay_stream.workers import Plan, run

        topics = input_topic, output, dead_letter_topic(dead_letter, input_topic)
        settings = Settings(broker, *topics, group, delivery == "exactly-once", session_timeout)
        if decisions in topics:
            raise typer.BadParameter("--decisions must be a topic of its own")
        with publishing(Database.open(db), broker, decisions) if decisions else nullcontext():
            run(Plan(settings, prepare), workers, monitor, stop)
    monitor.log_totals("stopped")
    raise typer.Exit(1 if source and monitor.totals["dead_letters"] else 0)


def _prepare(
    log_format: LogFormat | None,
    store: bool,
    evidence: bool,
    db: str | None,
    load: Callable[[], Scorer],
) -> Desk:
    from assay_store.database import Database
    from assay_stream.desk import Desk

    start_logging(log_format)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    database = Database.open(db) if store else None
    if database:
        log.info("Flagged posts go to the moderators' queue in %s.", database.name)
    return Desk(load(), database, evidence=evidence)
