"""The index of near-duplicates: the MinHash bands and the sketch of each case's lead.

Bands are random, so each would write a page of its own in `bands`. They first go to the end of a
run, and a lookup reads all the runs through. Each time that a run fills, one slice of the range of
bands is copied from all the runs to the table, where those lie together. The oldest run has then
had every slice copied, and goes.
"""

import struct
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain

import numpy as np
import sqlalchemy as sql
from numpy.typing import NDArray

from assay_store.lookups import delete_with, put, rows_with
from assay_store.similarity import SKETCH_BYTES, Signature
from assay_store.tables import band_runs, bands, signatures

type _Entries = NDArray[np.void]

# Those of 1,024 cases. All the runs together are 4 MB.
RUN_BANDS = 8_192
# Databases hold these two. There are as many slices as runs.
_RUNS = 32
_ENTRY = np.dtype([("band", "<i8"), ("case", "<i8")])
_SIEVE = 2**20


def cases_by_band(connection: sql.Connection, wanted: Iterable[int]) -> dict[int, int]:
    """The latest case that has each."""
    asked = np.sort(np.fromiter(wanted, np.int64))
    if not len(asked):
        return {}
    # A first look at the low bits leaves few to search for.
    sieve = np.zeros(_SIEVE, np.bool_)
    sieve[asked & (_SIEVE - 1)] = True
    owners = np.zeros_like(asked)
    for run in _runs(connection).values():
        likely = run.compress(sieve[run["band"] & (_SIEVE - 1)])
        places = asked.searchsorted(likely["band"]).clip(max=len(asked) - 1)
        are_asked = asked[places] == likely["band"]
        owners[places[are_asked]] = likely["case"][are_asked]
    newer = zip(asked[owners > 0].tolist(), owners[owners > 0].tolist(), strict=True)
    return _in_table(connection, asked[owners == 0].tolist()) | dict(newer)


def sketches(connection: sql.Connection, case_ids: Iterable[int]) -> dict[int, int]:
    """A case that was opened by an older Assay has none."""
    query = sql.select(signatures.c.case_id, signatures.c.sketch)
    rows = rows_with(connection, query, signatures.c.case_id, case_ids)
    return {case: int.from_bytes(sketch) for case, sketch in rows if sketch}


def add(connection: sql.Connection, found: Mapping[int, Signature]) -> None:
    """By case, the latest last."""
    if not found:
        return
    rows = [
        (case, struct.pack(f"<{len(own)}q", *own), sketch.to_bytes(SKETCH_BYTES))
        for case, (own, sketch) in found.items()
    ]
    put(connection, signatures, rows)
    own = np.frombuffer(b"".join([row[1] for row in rows]), "<i8")
    new = np.empty(len(own), _ENTRY)
    new["band"], new["case"] = own, np.repeat(list(found), len(own) // len(found))
    newest = sql.select(band_runs).order_by(band_runs.c.id.desc()).limit(1)
    number, run = connection.execute(newest).first() or (0, b"")
    run, full = run + new.tobytes(), RUN_BANDS * _ENTRY.itemsize
    for start in range(0, len(run) + 1, full):
        put(connection, band_runs, [(number, run[start : start + full])])
        if start + full <= len(run):
            _copy_slice(connection, number)
            number += 1


def remove(connection: sql.Connection, case_ids: Collection[int]) -> None:
    rows = rows_with(connection, sql.select(signatures), signatures.c.case_id, case_ids)
    if not rows:
        return
    had = list(chain.from_iterable(np.frombuffer(row.bands, "<i8").tolist() for row in rows))
    own = [band for band, case in _in_table(connection, had).items() if case in case_ids]
    delete_with(connection, bands.c.band, own)
    delete_with(connection, signatures.c.case_id, case_ids)
    for number, run in _runs(connection).items():
        if (gone := np.isin(run["case"], list(case_ids))).any():
            put(connection, band_runs, [(number, run[~gone].tobytes())])


def _copy_slice(connection: sql.Connection, filled: int) -> None:
    width, part = 2**64 // _RUNS, filled % _RUNS
    runs = _runs(connection).values()
    due = np.concatenate([run.compress(run["band"].view("<u8") // width == part) for run in runs])
    # The first of each, from the end.
    _, latest = np.unique(due["band"][::-1], return_index=True)
    own = due[::-1][latest]
    put(connection, bands, list(zip(own["band"].tolist(), own["case"].tolist(), strict=True)))
    connection.execute(sql.delete(band_runs).where(band_runs.c.id <= filled + 1 - _RUNS))


def _in_table(connection: sql.Connection, wanted: Sequence[int]) -> dict[int, int]:
    return {
        row[0]: row[1] for row in rows_with(connection, sql.select(bands), bands.c.band, wanted)
    }


def _runs(connection: sql.Connection) -> dict[int, _Entries]:
    """The oldest first."""
    rows = connection.execute(sql.select(band_runs).order_by(band_runs.c.id))
    return {number: np.frombuffer(entries, _ENTRY) for number, entries in rows}
