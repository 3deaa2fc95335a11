"""`assay train`"""

import logging
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from assay_cli.options import OutOption, needs_train_extra, run_folder
from assay_cli.terminal import show_progress

log = logging.getLogger(__name__)


def _files(help_text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar="FILE...", help=help_text, exists=True, dir_okay=False, resolve_path=True
    )
    return option


def train(
    recipe: Annotated[str, typer.Argument(help="gated, default, or a recipe's TOML file.")],
    out: OutOption,
    data: Annotated[list[Path] | None, _files("Labelled items.")] = None,
    val: Annotated[list[Path] | None, _files("Items for calibration and thresholds.")] = None,
    test: Annotated[list[Path] | None, _files("Items whose texts are kept out.")] = None,
    run: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where work is saved.", show_default="OUT.run"),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**31 - 1, help="In place of the recipe's seed.")
    ] = None,
) -> None:
    """Fit a recipe to labelled files, and write its bundle. Run it again to resume."""
    with needs_train_extra():
        from assay_export.writer import check_destination, write_bundle
        from assay_training import training
        from assay_training.recipe_files import load_recipe
        from assay_training.sources import Sources

    chosen = load_recipe(recipe)
    if seed is not None:
        chosen = msgspec.structs.replace(chosen, seed=seed)
    if data:
        sources = Sources(data, val or (), test or ())
    elif chosen.data:
        listed = chosen.sources()
        sources = Sources(listed.data, val or (), test or listed.test)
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
