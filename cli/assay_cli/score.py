"""`assay score`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from assay.limits import EXPLAINED_PART_BYTES, PART_BYTES
from assay.machine import usable_cores
from assay.parallel import map_in_order
from assay_cli.forks import can_fork, in_forks
from assay_cli.inputs import Inputs, Part, Tally, decoded
from assay_cli.options import (
    ColumnOption,
    DatabaseOption,
    DeviceOption,
    EvidenceOption,
    FalseAlarmsOption,
    ModelOption,
    layout_from,
    load_evidence,
    load_scorer,
)
from assay_cli.verdict_output import FORMATS, OutputFormat


def score(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FILE... | -]",
            help="Items, or the messages of X, Bluesky or Mastodon, in JSON or JSON Lines; CSV, "
            "spreadsheets, zipped data sets, saved pages, or text files. Gzip is fine.",
        ),
    ] = None,
    text: Annotated[
        list[str] | None, typer.Option(help="A text to score. Can be repeated.")
    ] = None,
    column: ColumnOption = None,
    model: ModelOption = None,
    device: DeviceOption = "auto",
    false_alarms: FalseAlarmsOption = None,
    output_format: Annotated[
        OutputFormat | None, typer.Option("--format", show_default="table on a terminal, or jsonl")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Say what moved each score.")] = False,
    db: DatabaseOption = None,
    evidence: EvidenceOption = True,
    workers: Annotated[
        int | None, typer.Option(min=1, show_default="one for each core", help="Cores to use.")
    ] = None,
) -> None:
    """Score posts and articles. The exit status is 1 if any could not be read."""
    inputs = Inputs(files, text, layout_from(column))
    scorer = load_scorer(model, device, false_alarms, threads=1)
    if evidence:
        scorer = scorer.with_evidence(load_evidence(db))
    chosen = FORMATS[output_format or ("table" if sys.stdout.isatty() else "jsonl")](scorer)

    def work(part: Part) -> tuple[str, Tally]:
        items, tally = decoded(part)
        return chosen.lines(items, scorer.score(items, explain=explain)), tally

    chosen.start(sys.stdout)
    parts = inputs.parts(EXPLAINED_PART_BYTES if explain else PART_BYTES)
    # CUDA does not survive a fork.
    shared = in_forks if can_fork() and scorer.placement.device == "cpu" else map_in_order
    for lines, tally in shared(work, parts, workers or usable_cores()):
        inputs.count(tally)
        print(lines, end="", flush=True)
    inputs.finish()
