"""`assay stream`"""

import signal
import threading
from typing import Annotated

import typer

from assay_cli.options import DeviceOption, FalseAlarmsOption, ModelOption, load_scorer


def stream(
    bootstrap_servers: Annotated[
        str, typer.Option(envvar="ASSAY_BOOTSTRAP_SERVERS", metavar="HOST:PORT[,...]")
    ],
    input_topic: Annotated[
        str, typer.Option("--input", envvar="ASSAY_INPUT", help="The topic of items and tweets.")
    ] = "posts",
    output: Annotated[
        str, typer.Option(envvar="ASSAY_OUTPUT", help="The topic for verdicts.")
    ] = "verdicts",
    dead_letter: Annotated[
        str | None,
        typer.Option(
            envvar="ASSAY_DEAD_LETTER",
            help="The topic for messages that cannot be read.",
            show_default="INPUT-dead-letters",
        ),
    ] = None,
    group: Annotated[str, typer.Option(envvar="ASSAY_GROUP", help="The consumer group.")] = "assay",
    model: ModelOption = None,
    device: DeviceOption = "auto",
    false_alarms: FalseAlarmsOption = None,
) -> None:
    """Score the messages of a Kafka topic, and write their verdicts to another."""
    from assay_stream.broker import Settings
    from assay_stream.job import run

    dead_letter = dead_letter or f"{input_topic}-dead-letters"
    settings = Settings(bootstrap_servers, input_topic, output, dead_letter, group)
    scorer = load_scorer(model, device, false_alarms)
    stop = threading.Event()

    def finish(number: int, _: object) -> None:
        stop.set()
        # A second signal does not wait for the batch.
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, finish)
    run(scorer, settings, stop)
