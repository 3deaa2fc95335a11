"""What a page says of the step that led to it."""

from typing import NamedTuple

from aiohttp import web
from msgspec import Struct

from assay_server.routing import CALLER, from_fields
from assay_server.state import DATABASE
from assay_store import audit
from assay_store.records import Entry, Number


class Step(Struct, frozen=True):
    """`decided` and `skipped` name a case, and `undone` counts them."""

    decided: Number | None = None
    skipped: Number | None = None
    undone: Number | None = None
    finished: bool = False


class Notice(NamedTuple):
    step: Step
    decision: Entry | None


def notice_of(request: web.Request) -> Notice:
    """The decision is read from the log, so that no link can aim Undo at another than it names."""
    step = from_fields(request.query, Step)
    if not step.decided:
        return Notice(step, None)
    own = audit.AuditFilter(who=request[CALLER].actor.name, case_id=step.decided, limit=1)
    latest = audit.entries(request.app[DATABASE], own)
    return Notice(step, next((entry for entry in latest if entry.action == "decide"), None))
