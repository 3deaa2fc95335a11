"""The page of one case. Looking at it takes no lease."""

import asyncio
from typing import NamedTuple

from aiohttp import web
from msgspec import Struct

from assay_server.console.notices import notice_of
from assay_server.console.rendering import render
from assay_server.console.views import View
from assay_server.moderation import cases
from assay_server.routing import Routes, from_fields, path_number
from assay_server.state import DATABASE
from assay_store import undo_reach
from assay_store.decisions import LONGEST_NOTE
from assay_store.leases import LEASE_SECONDS
from assay_store.records import CaseFile

routes = Routes()

# A browser takes seconds to lay out two million characters, and scoring waits while they are
# explained. Past this, the moderator asks for each.
_LONG_CHARS = 20_000


class Showing(Struct, frozen=True):
    marks: bool = False
    whole: bool = False


class Draft(NamedTuple):
    """What a moderator had entered when their step was refused, and why it was."""

    refusal: str
    status: int
    note: str
    wordings: list[str]


@routes.page("GET", "/cases/{case_id}", "moderate")
async def show_case(request: web.Request) -> web.Response:
    return await case_page(request)


async def case_page(request: web.Request, draft: Draft | None = None) -> web.Response:
    view, showing = View.of(request.query), from_fields(request.query, Showing)
    file = await asyncio.to_thread(cases.read_case, request, path_number(request, "case_id"))
    explanation = await cases.explanation(request, file) if showing.marks and file.lead else None

    def page() -> web.Response:
        latest = file.case.decision_id
        return render(
            request,
            "case.html",
            draft.status if draft else 200,
            file=file,
            view=view if view.fields else View.around(file.case),
            explanation=explanation,
            showing=showing,
            long_chars=_LONG_CHARS,
            draft=draft,
            ticked=draft.wordings if draft else _ruled(file),
            undo_reach=undo_reach.size_around(request.app[DATABASE], latest) if latest else 0,
            notice=notice_of(request),
            longest_note=LONGEST_NOTE,
            lease_seconds=LEASE_SECONDS,
        )

    return await asyncio.to_thread(page)


def _ruled(file: CaseFile) -> list[str]:
    """A new decision lifts the old one's rulings, so those stay ticked."""
    return [wording.id for wording in file.wordings if wording.ruling]
