"""`assay evaluate`"""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from assay.formats.files import Rejected
from assay_cli.options import DeviceOption, FalseAlarmsOption, ModelOption, load_scorer
from assay_cli.terminal import report
from assay_training import evaluation
from assay_training.data import Split, read_examples


def evaluate(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Labelled items.")],
    model: ModelOption = None,
    device: DeviceOption = "auto",
    false_alarms: FalseAlarmsOption = None,
    split: Annotated[Split | None, typer.Option(help="Only the rows of this split.")] = None,
    output_format: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
) -> None:
    """Measure a bundle on labelled files. Fake is the positive class, at a score of 0.5."""
    scorer = load_scorer(model, device, false_alarms)
    rows, failed = [], False
    for path in files:
        for entry in read_examples(path):
            if isinstance(entry, Rejected):
                report(str(entry))
                failed = True
            elif split in (None, entry.split):
                rows.append(entry)
    if split and not rows and not failed:
        raise typer.BadParameter(f"no row has the split {split}", param_hint="--split")
    if seen := evaluation.rows_used_in_training(scorer, rows):
        report(f"warning: {seen:,} of these rows were used to make this model. Add --split test")
    found = evaluation.evaluate(scorer, rows)
    print(json.dumps(found, indent=2) if output_format == "json" else _table(found))
    raise typer.Exit(int(failed))


def _table(found: evaluation.Report) -> str:
    cells: dict[str, object] = {}
    for name, value in found.items():
        if isinstance(value, dict):
            cells |= {f"{e} {k}": v for e, figures in value.items() for k, v in figures.items()}
        else:
            cells[name] = value
    width = max(map(len, cells))
    return "\n".join(
        f"{name.replace('_', ' '):{width}}  {value:{'.4f' if isinstance(value, float) else ''}}"
        for name, value in cells.items()
        if value is not None
    )
