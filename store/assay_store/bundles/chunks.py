"""A bundle's files in the database, which is all that servers and stream workers share.

Each chunk has a transaction of its own, so that moderators never wait for a whole bundle.
"""

import hashlib
import itertools
import time
from pathlib import Path

import sqlalchemy as sql

from assay.bundle import MANIFEST_FILE, Manifest, read_manifest
from assay.errors import BundleError
from assay_store.bundles.folders import file_names
from assay_store.bundles.tables import bundles, chunks
from assay_store.database import Database
from assay_store.lookups import insert

_CHUNK_BYTES = 1 << 20
# SQLite's other writers poll for their turn, and would seldom find a gap.
_SECONDS_BETWEEN_WRITES = 0.01


def pack(database: Database, bundle_id: int, folder: Path, manifest: Manifest) -> None:
    for name in file_names(manifest):
        digest = hashlib.sha256()
        with (folder / name).open("rb") as file:
            for part, data in enumerate(iter(lambda: file.read(_CHUNK_BYTES), b"")):
                digest.update(data)
                with database.writing() as connection:
                    row = {"bundle_id": bundle_id, "name": name, "part": part, "data": data}
                    insert(connection, chunks, [row])
                time.sleep(_SECONDS_BETWEEN_WRITES)
        if digest.hexdigest() != manifest.files[name]:
            raise BundleError(f"{name} changed while it was read. Register the bundle again")


def unpack(database: Database, bundle_id: int, manifest: bytes, folder: Path) -> None:
    """Loading the folder checks its hashes."""
    (folder / MANIFEST_FILE).write_bytes(manifest)
    for name in file_names(read_manifest(folder)):
        own = sql.select(chunks.c.data).where(
            chunks.c.bundle_id == bundle_id, chunks.c.name == name
        )
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("wb") as file:
            for part in itertools.count():
                with database.reading() as connection:
                    data = connection.scalar(own.where(chunks.c.part == part))
                if data is None:
                    break
                file.write(data)


def discard(database: Database, bundle_id: int) -> None:
    own = chunks.c.bundle_id == bundle_id
    with database.reading() as connection:
        stored = connection.execute(sql.select(chunks.c.name, chunks.c.part).where(own)).all()
    for name, part in stored:
        with database.writing() as connection:
            one = sql.delete(chunks).where(own, chunks.c.name == name, chunks.c.part == part)
            connection.execute(one)
        time.sleep(_SECONDS_BETWEEN_WRITES)
    with database.writing() as connection:
        connection.execute(sql.delete(bundles).where(bundles.c.id == bundle_id))
