"""Takes every measurement, and writes the report."""

import logging
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from assay import Scorer
from assay.bundle import CARD_FILE
from assay.errors import InputError
from assay.intervals import Figure
from assay_export.card import table as markdown_table
from assay_export.writer import write_bundle
from assay_training.audit import accuracy, fairness
from assay_training.audit.baseline import baseline
from assay_training.audit.edits import edits
from assay_training.audit.faithfulness import faithfulness
from assay_training.audit.figures import Cell, Table
from assay_training.audit.outcomes import Outcomes, read_split
from assay_training.data import Split, in_sets, set_names
from assay_training.progress import Progress
from assay_training.recipe import Recipe
from assay_training.rows import read_rows
from assay_training.sources import Sources
from assay_training.splits import make_splits
from assay_training.training import train

log = logging.getLogger(__name__)

_HEADING = "## Figures on "


class Report(Struct, frozen=True):
    model: str
    split: Split
    tables: list[Table]


def audit(
    scorer: Scorer,
    recipe: Recipe,
    split: Split,
    leave_out: Iterable[str],
    run: Path,
    progress: Progress,
) -> Report:
    """`recipe` gives the baseline its rows and budget, and is trained without each set named."""
    sources = recipe.sources()
    partial = {name: sources.without(name) for name in leave_out}
    rows = read_split(split)
    for name in partial:
        if not in_sets(set_names(rows), [name]).any():
            raise InputError(f"{name} has no {split} rows to measure on. Leave out another set")
    budget = recipe.false_alarms.scaled_to(
        scorer.manifest.false_alarms or recipe.false_alarms.flagged
    )

    def compared(own: Sources, found: Outcomes) -> Outcomes:
        progress("fitting the baseline", 0, 1)
        splits = make_splits(read_rows(own), recipe.folds, recipe.seed, recipe.languages)
        return baseline(splits, budget, found.rows)

    progress(f"scoring {len(rows):,} rows", 0, 1)
    found = Outcomes.of(scorer, rows)
    plain = compared(sources, found)
    unseen = {}
    for name, own in partial.items():
        log.info("Training without %s.", name)
        folder = run / f"without-{name.strip('*_')}"
        write_bundle(train(recipe, own, folder / "run", progress), folder / "bundle")
        without = Scorer.load(folder / "bundle", false_alarms=budget.flagged)
        theirs = Outcomes.of(without, found.within(name).rows)
        unseen[name] = theirs, compared(own, theirs)
    progress("measuring", 0, 1)
    tables = [
        accuracy.ordinary(found, plain),
        accuracy.labelled(found, plain),
        accuracy.left_out(unseen),
        accuracy.calibration(found, plain),
        accuracy.outlets(found),
        fairness.leanings(found),
        fairness.accounts(scorer, found),
        edits(scorer, found),
        faithfulness(scorer, found),
    ]
    return Report(scorer.model, split, [table for table in tables if table.rows])


def markdown(report: Report) -> str:
    sections = [
        f"{_HEADING}`{report.split}` rows",
        f"Measured by `assay audit`, for {report.model}. The baseline is one linear SVM over "
        "TF-IDF of words and word pairs, with the same training rows and budget. In brackets are "
        "95% intervals over rows. Articles of one outlet are alike, so theirs are too narrow.",
    ]
    for table in report.tables:
        header = ["", *(name[0].upper() + name[1:] for name in next(iter(table.rows.values())))]
        lines = ([name, *map(_text, row.values())] for name, row in table.rows.items())
        sections += [f"### {table.title}", table.method, markdown_table(header, lines)]
    return "\n\n".join(sections) + "\n"


def add_to_card(bundle: Path, report: Report) -> None:
    """In the place of an earlier report, which is always the card's last part."""
    card = bundle / CARD_FILE
    before = card.read_text(encoding="utf-8").partition(_HEADING)[0]
    card.write_text(f"{before.rstrip()}\n\n{markdown(report)}", encoding="utf-8")


def _text(cell: Cell) -> str:
    if not isinstance(cell, Figure):
        return "" if cell is None else f"{cell:,}"
    if cell.unit == "number":
        return f"{cell.value:.3f} ({cell.low:.3f} to {cell.high:.3f})"
    places = 2 if cell.value < 0.02 else 1
    value, low, high = (f"{100 * share:.{places}f}" for share in (cell.value, cell.low, cell.high))
    return f"{value}% ({low} to {high})"
