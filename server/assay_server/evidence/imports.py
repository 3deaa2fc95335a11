"""Collections in the API. A caller sends a file's bytes or a URL, and never names a path."""

import asyncio
import io
from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct
from msgspec.structs import asdict

from assay.limits import MAX_LIST_BYTES
from assay_server.access.bodies import receive
from assay_server.access.policy import POLICY
from assay_server.routing import Routes
from assay_server.state import DATABASE, LIVE
from assay_server.workers.team import TEAM
from assay_store.errors import NotFoundError
from assay_store.imported import catalogue, embedding, importing, jobs
from assay_store.imported.collecting import Order
from assay_store.imported.jobs import Job
from assay_store.imported.origins import Origin
from assay_store.imported.records import KINDS, Choices, Collection, Kind
from assay_store.records import Actor

routes = Routes()


class Download(Choices, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """An API key in `url` is kept for the next refresh, and never shown."""

    url: str


class Upload(Choices, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`file` is the file's own name, which is the default for `name`."""

    file: Annotated[str, Meta(max_length=255, pattern=r"^[^\x00-\x1f]+$")] = "upload"


class Holdings(Struct, frozen=True, kw_only=True):
    """Of one kind. This server scores with `version_in_use`, until it has loaded `version`.
    `failure` says why it could not. `imports` are the latest that servers ran, the newest first."""

    collections: list[Collection]
    embedder: str | None
    version: int
    version_in_use: int
    failure: str | None
    imports: list[Job]


@routes.api("GET", "/v1/evidence/{kind}", "admin")
def holdings(request: web.Request, kind: str) -> Holdings:
    """List the collections of a kind, which is `facts` or `sources`, and their latest imports"""
    follower = request.app[LIVE].imported[own := _known(kind)]
    with request.app[DATABASE].reading() as connection:
        return Holdings(
            collections=catalogue.listed(connection, own),
            embedder=embedding.name(connection) if own == "facts" else None,
            version=catalogue.version(connection, own),
            version_in_use=follower.loaded.version,
            failure=follower.failure,
            imports=[job for job in jobs.latest(connection) if job.kind == own],
        )


@routes.api("POST", "/v1/evidence/{kind}", "admin", status=202)
def download(request: web.Request, actor: Actor, kind: str, body: Download) -> Job:
    """Start to import from a URL"""
    networks = request.app[POLICY].import_networks
    order = Order(_known(kind), [Origin.of_url(body.url)], _choices(body), networks=networks)
    team = request.app[TEAM]
    return team.from_thread(team.at_first(_start, actor.name, order))


@routes.api("POST", "/v1/uploads/{kind}", "admin", status=202)
async def upload(request: web.Request, actor: Actor, kind: str, query: Upload) -> Job:
    """Start to import the body, which is a file of fact-checks or a list of sources"""
    own, content = _known(kind), io.BytesIO()
    await receive(request, content, MAX_LIST_BYTES)
    order = Order(own, [Origin("sent", query.file)], _choices(query), content.getvalue())
    return await request.app[TEAM].at_first(_start, actor.name, order)


@routes.api("POST", "/v1/evidence/{kind}/{name}/refresh", "admin", status=202)
def refresh(request: web.Request, actor: Actor, kind: str, name: str) -> Job:
    """Start to import a collection again from its URL"""
    networks = request.app[POLICY].import_networks
    order = importing.refreshing(request.app[DATABASE], _known(kind), name, networks)
    team = request.app[TEAM]
    return team.from_thread(team.at_first(_start, actor.name, order))


@routes.api("DELETE", "/v1/evidence/{kind}/{name}", "admin")
def remove(request: web.Request, actor: Actor, kind: str, name: str) -> None:
    """Take a collection out of use, and delete it"""
    catalogue.remove(request.app[DATABASE], actor.name, _known(kind), name)


@routes.api("GET", "/v1/imports/{import_id}", "admin")
def read_import(request: web.Request, import_id: int) -> Job:
    """Read an import's progress, or how it ended"""
    return jobs.find(request.app[DATABASE], import_id)


async def _start(app: web.Application, who: str, order: Order) -> Job:
    """In the first worker, which so knows whether one is running."""
    return await asyncio.to_thread(app[LIVE].importer.start, who, order)


def _known(kind: str) -> Kind:
    for known in KINDS:
        if known == kind:
            return known
    raise NotFoundError("the kinds of evidence are facts and sources")


def _choices(given: Choices) -> Choices:
    """Without the URL, which must be in no other place than the origin."""
    return Choices(**{k: v for k, v in asdict(given).items() if k in Choices.__struct_fields__})
