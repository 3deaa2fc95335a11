"""`assay train`"""

import logging
from pathlib import Path
from typing import Annotated

import typer

from assay_cli.options import (
    ColumnOption,
    FakeOption,
    OutOption,
    RealOption,
    layout_from,
    needs_train_extra,
    run_folder,
)
from assay_cli.recipe_options import (
    RecipeArgument,
    SeedOption,
    SetOption,
    chosen_recipe,
    files_option,
)
from assay_cli.terminal import show_progress

log = logging.getLogger(__name__)


def train(
    recipe: RecipeArgument,
    out: OutOption,
    data: Annotated[list[Path] | None, files_option("Labelled items.")] = None,
    val: Annotated[list[Path] | None, files_option("Items for calibration and thresholds.")] = None,
    test: Annotated[list[Path] | None, files_option("Items whose texts are kept out.")] = None,
    run: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where work is saved.", show_default="OUT.run"),
    ] = None,
    seed: SeedOption = None,
    changes: SetOption = None,
    column: ColumnOption = None,
    fake: FakeOption = None,
    real: RealOption = None,
) -> None:
    """Fit a recipe to labelled files, and write its bundle. Run it again to resume."""
    with needs_train_extra():
        from assay_export.writer import check_destination, write_bundle
        from assay_training import training
        from assay_training.sources import Sources

    chosen, layout = chosen_recipe(recipe, changes, seed), layout_from(column, fake, real)
    if data:
        sources = Sources(data, val or (), test or (), layout)
    elif chosen.data:
        listed = chosen.sources()
        sources = Sources(listed.data, val or (), test or listed.test, layout)
    else:
        raise typer.BadParameter("name the labelled files to train on", param_hint="--data")
    check_destination(out)
    run = run or run_folder(out)
    if run.resolve().is_relative_to(out.resolve()):
        raise typer.BadParameter("it must be outside the bundle's folder", param_hint="--run")
    with show_progress() as progress:
        fitted = training.train(chosen, sources, run, progress)
        progress("exporting and checking the bundle", 0, 1)
        manifest = write_bundle(fitted, out)
    for kind, figures in manifest.metrics.items():
        shown = ", ".join(f"{k} {v:.3f}" for k, v in figures.items() if v is not None)
        log.info("Validation, %ss: %s.", kind, shown)
    log.info("Wrote %s. To use it: assay serve --model %s", manifest.model, out)
