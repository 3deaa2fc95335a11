"""The audit log, for admins."""

from aiohttp import web
from msgspec import Struct
from msgspec.structs import replace

from assay_server.routing import Routes
from assay_server.state import DATABASE
from assay_store import audit
from assay_store.audit import AuditFilter
from assay_store.records import Entry

routes = Routes()


class AuditPage(Struct, frozen=True):
    """`next` is the `before` of the following page."""

    entries: list[Entry]
    next: int | None


@routes.api("GET", "/v1/audit", "admin")
def read_audit(request: web.Request, query: AuditFilter) -> AuditPage:
    """Read the audit log, the newest first"""
    found = audit.entries(request.app[DATABASE], replace(query, limit=query.limit + 1))
    shown = found[: query.limit]
    return AuditPage(shown, shown[-1].id if len(found) > query.limit else None)
