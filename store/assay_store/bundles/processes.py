"""What each running server and stream worker serves."""

import os
import socket
import threading
import time
import uuid
from datetime import datetime

import msgspec
import sqlalchemy as sql
from msgspec import Struct

from assay.formats.decoding import encode
from assay_store.bundles.lineup import Lineup
from assay_store.bundles.tables import processes
from assay_store.database import Database, upsert
from assay_store.records import moment

_SECONDS_BETWEEN_SIGNS = 30
_SILENT_SECONDS = 3 * _SECONDS_BETWEEN_SIGNS


class Status(Struct, frozen=True):
    """`serving` is what its verdicts name, which `--false-alarms` makes differ from `promoted`.
    `failures` has the cause for each bundle that it could not load."""

    started_with: str
    serving: str
    device: str
    promoted: str | None = None
    shadow: str | None = None
    failures: dict[str, str] = {}

    def has_followed(self, lineup: Lineup) -> bool:
        """Whether it has loaded what the lineup names, or has failed to."""
        pairs = (lineup.live, self.promoted), (lineup.shadow, self.shadow)
        return all(wanted == loaded or wanted in self.failures for wanted, loaded in pairs)


class Process(Struct, frozen=True):
    """`name` is its host and process id."""

    name: str
    seen_at: datetime
    status: Status


def running(connection: sql.Connection) -> list[Process]:
    query = sql.select(processes).where(processes.c.seen_at > time.time() - _SILENT_SECONDS)
    return [
        Process(row.name, moment(row.seen_at), msgspec.json.decode(row.status, type=Status))
        for row in connection.execute(query.order_by(processes.c.name))
    ]


def after_following(database: Database, lineup: Lineup, seconds: float) -> list[Process]:
    """The running processes, once all have followed the lineup or this long has passed."""
    deadline = time.monotonic() + seconds
    while True:
        with database.reading() as connection:
            found = running(connection)
        if all(one.status.has_followed(lineup) for one in found) or time.monotonic() > deadline:
            return found
        time.sleep(0.1)


class Presence:
    """This process's row."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # Containers may all have the same host name and process id.
        self._id = uuid.uuid4().hex
        self._announced: Status | None = None
        self._announced_at = 0.0
        self._has_left = False
        self._lock = threading.Lock()

    def announce(self, status: Status) -> None:
        with self._lock:
            now = time.time()
            is_due = abs(now - self._announced_at) > _SECONDS_BETWEEN_SIGNS
            if self._has_left or not (is_due or status != self._announced):
                return
            name = f"{socket.gethostname()}:{os.getpid()}"
            row = {"id": self._id, "name": name, "seen_at": now, "status": encode(status).decode()}
            with self._database.writing() as connection:
                silent = processes.c.seen_at < now - _SILENT_SECONDS
                connection.execute(sql.delete(processes).where(silent))
                upsert(connection, processes, [row])
            self._announced, self._announced_at = status, now

    def withdraw(self) -> None:
        with self._lock, self._database.writing() as connection:
            self._has_left = True
            connection.execute(sql.delete(processes).where(processes.c.id == self._id))
