"""One case: its file, its lease and its notes."""

import asyncio

from aiohttp import web
from msgspec import Struct

from assay import Verdict
from assay_server.batching import BATCHER
from assay_server.moderation.lists import summaries
from assay_server.routing import Routes
from assay_server.state import DATABASE
from assay_store import case_files, decisions, leases
from assay_store.errors import ConflictError
from assay_store.records import Actor, Case, CaseFile

routes = Routes()


class NewNote(Struct, frozen=True, forbid_unknown_fields=True):
    note: str


class Explanation(Struct, frozen=True):
    """The lead item, scored now. Its spans count code points in the lead's `text`."""

    verdict: Verdict
    has_model_changed: bool


@routes.api("GET", "/v1/cases/{case_id}", "moderate")
def read_case(request: web.Request, case_id: int) -> CaseFile:
    """Read all that a moderator sees of a case. It takes no lease"""
    return case_files.case_file(request.app[DATABASE], case_id)


@routes.api("GET", "/v1/cases/{case_id}/explanation", "moderate")
async def explain_case(request: web.Request, case_id: int) -> Explanation:
    """Find the passages that raise a case's score"""
    return await explanation(request, await asyncio.to_thread(read_case, request, case_id))


@routes.api("PUT", "/v1/cases/{case_id}/lease", "moderate")
def hold_case(request: web.Request, actor: Actor, case_id: int) -> Case:
    """Take or renew the lease on a case, which ends the caller's lease on any other"""
    leases.hold(request.app[DATABASE], actor, case_id)
    return summaries(request.app[DATABASE], [case_id])[0]


@routes.api("DELETE", "/v1/cases/{case_id}/lease", "moderate")
def release_case(request: web.Request, actor: Actor, case_id: int) -> None:
    """End the caller's lease on a case. An admin may end anyone's"""
    leases.release(request.app[DATABASE], actor, case_id)


@routes.api("POST", "/v1/cases/{case_id}/skip", "moderate")
def skip_case(request: web.Request, actor: Actor, case_id: int) -> None:
    """Pass over a case for a day, for the caller alone"""
    leases.skip(request.app[DATABASE], actor, case_id)


@routes.api("POST", "/v1/cases/{case_id}/notes", "moderate")
def add_note(request: web.Request, actor: Actor, case_id: int, body: NewNote) -> None:
    """Add a note to a case"""
    decisions.add_note(request.app[DATABASE], actor, case_id, body.note)


async def explanation(request: web.Request, file: CaseFile) -> Explanation:
    """Spans cost a dozen runs of the encoder, so they are not stored with each flag."""
    if file.lead is None:
        raise ConflictError(f"the text of case {file.case.id} has been erased")
    [verdict] = await request.app[BATCHER].score([file.lead.item], explain=True, is_counted=False)
    return Explanation(verdict, verdict.model != file.lead.verdict.model)
