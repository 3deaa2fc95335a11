"""Checks the page's path, before the long work."""

import os
from collections.abc import Sequence
from pathlib import Path

from assay.errors import InputError
from assay.formats.files import STANDARD_INPUT


def check_destination(out: Path, inputs: Sequence[Path]) -> None:
    """Leaves no file behind, and an earlier page as it was, in case the work then fails."""
    if out == STANDARD_INPUT:
        raise InputError("the report cannot go to standard output. Give --report a file's name")
    if any(_is_same(out, path) for path in inputs):
        raise InputError(f"{out} is one of the input files. Give --report another path")
    try:
        is_new = not out.exists()
        out.open("ab").close()
        if is_new:
            out.resolve().unlink()
    except OSError as error:
        raise InputError(
            f"cannot write {out}: {error.strerror}. Give --report a file in a writable folder"
        ) from error


def _is_same(out: Path, path: Path) -> bool:
    """Under any name: a link, or a file that the shell feeds to standard input."""
    try:
        return os.path.samestat(out.stat(), os.fstat(0) if path == STANDARD_INPUT else path.stat())
    except OSError:
        return out.absolute() == path.absolute()
