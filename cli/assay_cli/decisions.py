"""`assay decisions`"""

import logging
import os
import sys
import tempfile
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

import typer

from assay import AssayError
from assay_cli.options import DatabaseOption

log = logging.getLogger(__name__)

app = typer.Typer(help="What moderators have decided.", no_args_is_help=True)


@app.command()
def export(
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", dir_okay=False, show_default="standard output")
    ] = None,
    file_format: Annotated[
        Literal["jsonl", "csv"] | None,
        typer.Option("--format", show_default="csv for a FILE that ends so, else jsonl"),
    ] = None,
    split: Annotated[
        Literal["train", "test"] | None, typer.Option(help="Only the rows of this split.")
    ] = None,
    db: DatabaseOption = None,
) -> None:
    """Write the decisions as a labelled file, for `assay train` and `assay evaluate`."""
    from assay_store import labelled_files
    from assay_store.accounts.records import COMMAND_LINE
    from assay_store.database import Database

    chosen = file_format or ("csv" if out and out.suffix.lower() == ".csv" else "jsonl")
    with closing(Database.open(db)) as database:
        parts = labelled_files.export(database, COMMAND_LINE, chosen, split)
        # A pipe or a device, such as /dev/stdout, must be written to and not replaced.
        if out and out.exists() and not out.is_file():
            with out.open("wb") as stream:
                stream.writelines(parts)
        elif out:
            _write_whole(out, parts)
            log.info("Wrote %s (%s bytes).", out, f"{out.stat().st_size:,}")
        else:
            sys.stdout.buffer.writelines(parts)


def _write_whole(out: Path, parts: Iterable[bytes]) -> None:
    """A failure leaves the earlier file, and never part of a new one."""
    target = out.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=f".{target.name}-", dir=target.parent) as scratch:
            draft = Path(scratch, target.name)
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                file.writelines(parts)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise AssayError(f"cannot write {out} ({error.strerror}). Choose another --out") from error
