"""The audit log's page."""

import asyncio

from aiohttp import web

from assay_server.console.rendering import render
from assay_server.moderation.audit_log import read_audit
from assay_server.routing import Routes, from_fields
from assay_store.audit import AuditFilter

routes = Routes()


@routes.page("GET", "/audit", "admin")
async def show_audit(request: web.Request) -> web.Response:
    wanted = from_fields(request.query, AuditFilter)
    page = await asyncio.to_thread(read_audit, request, wanted)
    names = ("who", "action", "case_id")
    fields = {name: value for name in names if (value := getattr(wanted, name))}
    return render(request, "audit.html", page=page, fields=fields)
