"""`assay export`"""

import logging
from pathlib import Path
from typing import Annotated

import typer

from assay.bundle import MANIFEST_FILE
from assay_cli.options import OutOption, needs_train_extra, run_folder

log = logging.getLogger(__name__)


def export(
    run: Annotated[Path, typer.Argument(help="A run folder of your own, or the bundle beside it.")],
    out: OutOption,
) -> None:
    """Write the bundle of a finished run, and check it against the fitted models."""
    with needs_train_extra():
        from assay_export.writer import write_bundle
        from assay_training.training import load_run

    folder = run_folder(run) if (run / MANIFEST_FILE).exists() else run
    log.info("Wrote %s to %s.", write_bundle(load_run(folder), out).model, out)
