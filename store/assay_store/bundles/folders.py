"""Bundles on this machine's disk, on their way into the database or out of it."""

import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from assay import AssayError, Scorer
from assay.bundle import MANIFEST_FILE, Manifest
from assay.errors import BundleError
from assay.limits import MAX_BUNDLE_BYTES, MAX_BUNDLE_FILES
from assay.scorer import LoadOptions
from assay_store.home import home

# No bundle takes this long to copy, so its process was killed.
ABANDONED_SECONDS = 24 * 3600
_SAFE_NAME = re.compile(r"\w[\w.-]{0,99}(/\w[\w.-]{0,99}){0,7}", re.ASCII)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=_scratch_home(), ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def scratch_file() -> IO[bytes]:
    return tempfile.TemporaryFile(dir=_scratch_home())


def file_names(manifest: Manifest) -> list[str]:
    """The files beside the manifest. None of these names leads out of the bundle's folder."""
    if len(manifest.files) > MAX_BUNDLE_FILES:
        raise BundleError(f"the bundle has more than {MAX_BUNDLE_FILES:,} files")
    for name in manifest.files:
        if not _SAFE_NAME.fullmatch(name) or name.lower() == MANIFEST_FILE:
            raise BundleError(f"the bundle lists {name[:80]!r}, which is not a file of its own")
    return list(manifest.files)


def check_size(size: int) -> None:
    if size > MAX_BUNDLE_BYTES:
        raise BundleError(f"the bundle is larger than {MAX_BUNDLE_BYTES >> 30} GB")


def load(folder: Path, options: LoadOptions) -> Scorer:
    """Checked against its hashes, and warmed up. It needs the folder no longer."""
    try:
        scorer = Scorer.load(folder, **options._asdict())
        scorer.warm_up()
    # ONNX Runtime and the tokenizers raise errors of their own.
    except Exception as error:
        kind = "" if isinstance(error, AssayError) else f"{type(error).__name__}: "
        cause = without_path(f"{kind}{error}", folder).partition("\n")[0][:500]
        raise BundleError(cause.rstrip(".")) from error
    return scorer


def without_path(message: str, folder: Path) -> str:
    """A scratch folder's name means nothing to the reader, and differs each time."""
    for old, new in (f"{folder}/", ""), (f"bundle {folder}", "bundle"), (str(folder), "it"):
        message = message.replace(old, new)
    return message


def _scratch_home() -> Path:
    """Under ASSAY_HOME, since the system's temporary folder may be small, or held in memory."""
    parent = home() / "unpacked"
    try:
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        parent.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise BundleError(f"cannot create {parent} ({error.strerror}). Set ASSAY_HOME") from error
    for old in parent.iterdir():
        with suppress(OSError):
            if old.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                shutil.rmtree(old)
    return parent
