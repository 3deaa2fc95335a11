"""Deciding many cases: first their count, and then a decision on those very cases."""

import asyncio

from aiohttp import web
from msgspec import Struct

from assay_server.console.forms import read_as_typed
from assay_server.console.rendering import render
from assay_server.console.views import View
from assay_server.moderation import deciding, lists
from assay_server.routing import CALLER, Routes, from_fields
from assay_server.state import DATABASE
from assay_store.decisions import LONGEST_NOTE, MOST_IN_BULK, Selection
from assay_store.records import Number

routes = Routes()

_SHOWN = 50


class Choice(Struct, frozen=True):
    """With `every`, it is the whole list, whatever is ticked."""

    case_ids: list[Number]
    every: bool = False


@routes.page("GET", "/bulk", "moderate")
async def confirm(request: web.Request) -> web.Response:
    view = View.of(request.query)
    choice = from_fields({**request.query, "case_ids": request.query.getall("case", [])}, Choice)
    if choice.every:
        actor = request[CALLER].actor
        selection = await asyncio.to_thread(deciding.select_cases, request, actor, view.wanted)
    else:
        ids = list(dict.fromkeys(choice.case_ids))
        selection = Selection(len(ids[:MOST_IN_BULK]), ids[:MOST_IN_BULK], len(ids) > MOST_IN_BULK)
    first = selection.case_ids[:_SHOWN]
    shown = await asyncio.to_thread(lists.summaries, request.app[DATABASE], first)
    return render(
        request, "bulk.html", view=view, selection=selection, shown=shown, longest_note=LONGEST_NOTE
    )


@routes.page("POST", "/bulk", "moderate")
async def decide(request: web.Request) -> web.Response:
    view, form = View.of(request.query), await read_as_typed(request)
    fields = {name: form.get(name, "") for name in ("outcome", "note")}
    ids = form.get("case_ids", "").split()
    body = from_fields(fields | {"case_ids": ids}, deciding.BulkDecision)
    bulk = await asyncio.to_thread(deciding.decide_cases, request, request[CALLER].actor, body)
    return render(request, "bulk_done.html", view=view, bulk=bulk, outcome=body.outcome)
