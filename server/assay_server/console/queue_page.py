"""The queue, which is the console's first page."""

import asyncio

from aiohttp import web
from msgspec.structs import asdict

from assay.errors import InputError
from assay_server.console.notices import notice_of
from assay_server.console.rendering import render
from assay_server.console.views import TABS, View
from assay_server.moderation import examples, lists
from assay_server.routing import CALLER, Routes, from_fields, redirect
from assay_store.queue import MOST_COUNTED
from assay_store.records import Page

routes = Routes()


@routes.page("GET", "/", "moderate")
async def show_queue(request: web.Request) -> web.Response:
    return await asyncio.to_thread(_queue_page, request)


@routes.page("POST", "/skips/forget", "moderate")
async def forget_skips(request: web.Request) -> web.Response:
    view = View.of(request.query)
    await asyncio.to_thread(lists.forget_skips, request, request[CALLER].actor)
    return redirect(view.at("/"))


@routes.page("POST", "/examples/add", "moderate")
async def add_examples(request: web.Request) -> web.Response:
    await examples.add_examples(request, request[CALLER].actor)
    return redirect("/")


@routes.page("POST", "/examples/remove", "moderate")
async def remove_examples(request: web.Request) -> web.Response:
    await asyncio.to_thread(examples.remove_examples, request, request[CALLER].actor)
    return redirect("/")


def _queue_page(request: web.Request) -> web.Response:
    counts = asdict(lists.count_cases(request))
    view = View.of(TABS["reports" if counts["reports"] and not counts["flags"] else "flags"])
    page, error = Page([], None), None
    try:
        if (asked := View.of(request.query)).fields:
            view = asked
        fields = asdict(view.wanted) | {"after": request.query.get("after")}
        page = lists.list_cases(request, from_fields(fields, lists.Listing))
    except InputError as refusal:
        error = refusal
    return render(
        request,
        "queue.html",
        422 if error else 200,
        view=view,
        tabs={name: View.of(fields) for name, fields in TABS.items()},
        counts=counts,
        most_counted=MOST_COUNTED,
        page=page,
        error=error,
        notice=notice_of(request),
    )
