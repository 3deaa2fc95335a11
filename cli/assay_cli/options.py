"""Options that several commands share."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from assay import AssayError, Scorer
from assay.errors import InputError
from assay.evidence import Evidence
from assay.formats.layout import Layout
from assay.runtime import Device
from assay_store.stored import stored_evidence

if TYPE_CHECKING:
    from assay_store.database import Database

log = logging.getLogger(__name__)

ModelOption = Annotated[
    Path | None,
    typer.Option(
        envvar="ASSAY_MODEL",
        metavar="DIR",
        help="A bundle's folder.",
        show_default="the bundle that ships with Assay",
    ),
]
DeviceOption = Annotated[
    Device, typer.Option(envvar="ASSAY_DEVICE", help="Where the encoder runs.")
]
FalseAlarmsOption = Annotated[
    float | None,
    typer.Option(
        envvar="ASSAY_FALSE_ALARMS",
        metavar="SHARE",
        help="The share of harmless items that may be flagged, from 0.001 to 0.1.",
        show_default="the bundle's own",
    ),
]
DatabaseOption = Annotated[
    str | None,
    typer.Option(
        "--db",
        envvar="ASSAY_DB",
        metavar="URL",
        help="An SQLite file, or postgresql://USER@HOST/DATABASE.",
        show_default="assay.db under ASSAY_HOME",
    ),
]
EvidenceOption = Annotated[
    bool,
    typer.Option(
        envvar="ASSAY_EVIDENCE",
        help="Use the database's fact-checks, source ratings and moderators' decisions.",
    ),
]
FormatOption = Annotated[Literal["table", "json"], typer.Option("--format")]
OutOption = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write the bundle to.")]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=NAME",
        help="A table's column for a field, as in text=body. With no header, its number: text=3. "
        "Can be repeated.",
    ),
]
FakeOption = Annotated[
    list[str] | None,
    typer.Option("--fake", metavar="VALUE", help="A label that means fake. Can be repeated."),
]
RealOption = Annotated[
    list[str] | None,
    typer.Option("--real", metavar="VALUE", help="A label that means real. Can be repeated."),
]


def layout_from(
    column: Sequence[str] | None,
    fake: Sequence[str] | None = None,
    real: Sequence[str] | None = None,
) -> Layout:
    columns = []
    for given in column or ():
        field, equals, name = given.partition("=")
        if not equals:
            raise typer.BadParameter("expected FIELD=NAME, as in text=body", param_hint="--column")
        columns.append((field.strip().lower(), name.strip()))
    try:
        return Layout(tuple(columns), tuple(fake or ()), tuple(real or ()))
    except InputError as error:
        raise typer.BadParameter(str(error)) from error


def load_scorer(
    model: Path | None, device: Device, false_alarms: float | None, threads: int | None = None
) -> Scorer:
    scorer = Scorer.load(model, device, false_alarms=false_alarms, threads=threads)
    log.info("Model %s on %s.", scorer.model, scorer.placement)
    if false_alarms is not None:
        policies = scorer.manifest.policies.items()
        starts = ", ".join(f"{kind}s from {p.thresholds.flagged:.2f}" for kind, p in policies)
        log.info("With a budget of %s, it flags %s.", scorer.manifest.false_alarms, starts)
    return scorer


def load_evidence(db: str | None, *, decisions: bool = True) -> Evidence | None:
    try:
        evidence = stored_evidence(db, decisions=decisions)
    except AssayError as error:
        raise AssayError(f"{error}. Or go without, with --no-evidence") from error
    if evidence:
        log.info("Evidence %s.", evidence.version)
    return evidence


@contextmanager
def opened(db: str | None) -> Iterator[tuple[Database, str]]:
    """With the name that the audit log gives the caller."""
    from assay_store.accounts.records import COMMAND_LINE
    from assay_store.database import Database

    with closing(Database.open(db)) as database:
        yield database, COMMAND_LINE


def run_folder(bundle: Path) -> Path:
    """Beside the bundle, since it holds pickles and training text, and a bundle must not."""
    return bundle.resolve().parent / f"{bundle.resolve().name}.run"


@contextmanager
def needs_train_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise AssayError(
            f"this command needs {error.name}, which comes with the train extra. "
            'In Assay\'s folder, run `make setup` or `pip install ".[train]"`'
        ) from error


class ManyValuesCommand(TyperCommand):
    """Reads `--data a b` as `--data a --data b`, so that a shell pattern can follow an option.

    Only where the metavar ends in "...": after `--fake 1`, the next word is an argument.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spreading = (p for p in self.params if p.multiple and (p.metavar or "").endswith("..."))
        repeatable = {name for param in spreading for name in param.opts}
        spread: list[str] = []
        option = None
        for arg in args:
            if arg.startswith("-"):
                option = arg.partition("=")[0]
            elif option in repeatable and spread[-1] != option:
                spread.append(option)
            spread.append(arg)
        return super().parse_args(ctx, spread)
