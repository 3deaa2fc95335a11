"""`assay audit`"""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
import typer

from assay.bundle import DEFAULT_BUNDLE
from assay_cli.options import (
    DeviceOption,
    FalseAlarmsOption,
    ModelOption,
    load_scorer,
    needs_train_extra,
)
from assay_cli.terminal import show_progress


def audit(
    model: ModelOption = None,
    device: DeviceOption = "auto",
    false_alarms: FalseAlarmsOption = None,
    recipe: Annotated[str, typer.Option(help="The recipe that made the bundle.")] = "default",
    split: Annotated[
        Literal["dev", "test"], typer.Option(help="Choose on dev, and only report on test.")
    ] = "dev",
    leave_out: Annotated[
        list[str] | None,
        typer.Option(metavar="SET...", help="Train again without each set, and measure on it."),
    ] = None,
    run: Annotated[Path, typer.Option(metavar="DIR", help="Where those runs are saved.")] = Path(
        "audit.run"
    ),
    output_format: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
    card: Annotated[bool, typer.Option("--card", help="Also write to the model card.")] = False,
) -> None:
    """Measure a bundle on the research data in ASSAY_DATA, beside a TF-IDF baseline."""
    with needs_train_extra():
        from assay_training.audit import report
        from assay_training.recipe_files import load_recipe

    chosen = load_recipe(recipe)
    if not chosen.data:
        raise typer.BadParameter("it must list its `data` files", param_hint="--recipe")
    if card and false_alarms is not None:
        raise typer.BadParameter("a card is for the bundle's own budget", param_hint="--card")
    scorer = load_scorer(model, device, false_alarms)
    with show_progress() as progress:
        found = report.audit(scorer, chosen, split, leave_out or (), run, progress)
    if output_format == "json":
        print(msgspec.json.format(msgspec.json.encode(found)).decode())
    else:
        print(report.markdown(found), end="")
    if card:
        report.add_to_card(model or DEFAULT_BUNDLE, found)
