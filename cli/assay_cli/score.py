"""`assay score`"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from assay import Item
from assay.batches import batches
from assay.formats.events import Notice, Post
from assay.formats.files import STANDARD_INPUT, Rejected, read_file_events
from assay_cli.options import (
    ColumnOption,
    DeviceOption,
    FalseAlarmsOption,
    ModelOption,
    layout_from,
    load_scorer,
)
from assay_cli.terminal import report
from assay_cli.verdict_output import WRITERS, OutputFormat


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
) -> None:
    """Score posts and articles. The exit status is 1 if any could not be read."""
    if not files and not text and sys.stdin.isatty():
        raise typer.BadParameter('give a file, or --text "..."')
    paths = files or ([] if text else [STANDARD_INPUT])
    layout = layout_from(column)
    scorer = load_scorer(model, device, false_alarms)
    chosen = output_format or ("table" if sys.stdout.isatty() else "jsonl")
    write = WRITERS[chosen](sys.stdout, list(scorer.ensemble.experts))
    rejected = scored = 0
    skipped: Counter[str] = Counter()

    def readable(paths: Sequence[Path]) -> Iterator[Item]:
        nonlocal rejected
        yield from (Item(text=one) for one in text or ())
        for path in paths:
            for entry in read_file_events(path, layout):
                if isinstance(entry, Rejected):
                    report(str(entry))
                    rejected += 1
                elif isinstance(entry, Post):
                    yield entry.item
                else:
                    skipped[entry.kind if isinstance(entry, Notice) else "deletion"] += 1

    for batch in batches(readable(paths)):
        write(batch, scorer.score(batch, explain=explain))
        sys.stdout.flush()
        scored += len(batch)
    if skipped:
        counts = ", ".join(f"{kind} {count:,}" for kind, count in skipped.most_common())
        report(f"Skipped, with nothing to score: {counts}.")
    if not scored and not rejected:
        report("The input holds no items.")
    raise typer.Exit(1 if rejected else 0)
