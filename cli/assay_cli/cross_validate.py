"""`assay cross-validate`"""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from assay_cli.options import ColumnOption, FakeOption, RealOption, layout_from, needs_train_extra
from assay_cli.recipe_options import (
    RecipeArgument,
    SeedOption,
    SetOption,
    chosen_recipe,
    files_option,
)
from assay_cli.terminal import show_progress


def cross_validate(
    recipe: RecipeArgument,
    data: Annotated[list[Path], files_option("Labelled items. Test rows are left out.")],
    folds: Annotated[
        list[int] | None,
        typer.Option(metavar="K...", min=2, max=50, help="As in 5 10 15.", show_default="5"),
    ] = None,
    run: Annotated[Path, typer.Option(metavar="DIR", help="Where work is saved.")] = Path(
        "cross-validate.run"
    ),
    output_format: Annotated[Literal["table", "json"], typer.Option("--format")] = "table",
    seed: SeedOption = None,
    changes: SetOption = None,
    column: ColumnOption = None,
    fake: FakeOption = None,
    real: RealOption = None,
) -> None:
    """Measure a recipe: score each row with a model trained on the other folds."""
    with needs_train_extra():
        from assay.figures import classification
        from assay_export.card import table
        from assay_training import cross_validation
        from assay_training.data import labels_of, read_labelled
        from assay_training.evaluation import scores_of
        from assay_training.rows import Rows
        from assay_training.training import warn_of_leaks

    chosen = chosen_recipe(recipe, changes, seed)
    files = read_labelled(data, layout_from(column, fake, real))
    given = [row for own in files.values() for row in own if row.split != "test"]
    rows = cross_validation.distinct(given)
    warn_of_leaks(Rows(given))
    found = []
    with show_progress() as progress:
        for count in folds or [5]:
            verdicts = cross_validation.cross_validate(chosen, rows, count, run, progress)
            figures = classification(scores_of(verdicts), labels_of(rows))
            unscored = sum(verdict.score is None for verdict in verdicts)
            found.append({"folds": count, "rows": len(rows), "unscored_rows": unscored, **figures})
    if output_format == "json":
        print(json.dumps(found, indent=2))
    else:
        print(table(list(found[0]), (list(own.values()) for own in found)))
