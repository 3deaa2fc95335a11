"""The page that sets retention. Nothing changes until the admin has seen what it would erase."""

import asyncio

from aiohttp import web

from assay_server.console.rendering import render
from assay_server.moderation import retention
from assay_server.moderation.retention import Proposal, Retention
from assay_server.routing import CALLER, Routes, from_fields, read_form, redirect

routes = Routes()


@routes.page("GET", "/settings", "admin")
async def show_settings(request: web.Request) -> web.Response:
    current = await asyncio.to_thread(retention.read_retention, request)
    proposal = expiring = None
    if "days" in request.query:
        proposal = from_fields(request.query, Proposal)
        expiring = await asyncio.to_thread(retention.preview_retention, request, proposal)
    return render(request, "settings.html", days=current.days, proposal=proposal, expiring=expiring)


@routes.page("POST", "/settings", "admin")
async def save_settings(request: web.Request) -> web.Response:
    form = await read_form(request)
    body = Retention(None) if "forever" in form else from_fields(form, Retention)
    await asyncio.to_thread(retention.set_retention, request, request[CALLER].actor, body)
    return redirect("/settings?saved")
