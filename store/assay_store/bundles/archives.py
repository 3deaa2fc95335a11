"""Registers a bundle that was sent as a zip."""

import lzma
import shutil
import zipfile
import zlib
from pathlib import Path
from typing import IO

from assay.bundle import MANIFEST_FILE, read_manifest
from assay.errors import BundleError
from assay.limits import MAX_MANIFEST_BYTES
from assay_store.bundles import folders, registry
from assay_store.database import Database

# RuntimeError is for an encrypted member, and OSError also for a damaged bzip2 stream.
_UNREADABLE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, RuntimeError, ValueError, OverflowError),
)


def register(database: Database, who: str, archive: IO[bytes]) -> registry.Registered:
    with folders.scratch() as folder:
        try:
            unzip(archive, folder)
            return registry.register(database, who, folder)
        except BundleError as error:
            raise BundleError(folders.without_path(str(error), folder)) from error


def unzip(archive: IO[bytes], folder: Path) -> None:
    """Only the manifest and what it lists, and only as plain files."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            members = _members(zipped)
            if members[MANIFEST_FILE].file_size > MAX_MANIFEST_BYTES:
                raise BundleError(f"{MANIFEST_FILE} is larger than {MAX_MANIFEST_BYTES >> 20} MB")
            _extract(zipped, members[MANIFEST_FILE], folder / MANIFEST_FILE)
            names = [name for name in folders.file_names(read_manifest(folder)) if name in members]
            # zipfile gives no more of a member than its stated size.
            folders.check_size(sum(members[name].file_size for name in names))
            for name in names:
                _extract(zipped, members[name], folder / name)
    except _UNREADABLE as error:
        raise BundleError(
            f"cannot unpack it as a zip ({str(error)[:200]}). "
            "Make one with `python -m zipfile -c bundle.zip DIR`"
        ) from error


def _members(zipped: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """By their paths in the bundle, which may be in a folder of the zip."""
    found = [name for name in zipped.namelist() if name.rpartition("/")[2] == MANIFEST_FILE]
    if not found:
        raise BundleError(
            f"the zip has no {MANIFEST_FILE}. Zip the folder that `assay train --out` wrote"
        )
    root = min(found, key=len).removesuffix(MANIFEST_FILE)
    inside = (member for member in zipped.infolist() if member.filename.startswith(root))
    return {member.filename.removeprefix(root): member for member in inside}


def _extract(zipped: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipped.open(member) as source, path.open("wb") as target:
        shutil.copyfileobj(source, target)
