"""Bundles in the API. A caller sends a bundle's bytes, and never names a path."""

import asyncio

from aiohttp import web
from msgspec import Struct

from assay.errors import BundleError, InputError
from assay.limits import MAX_BUNDLE_BYTES
from assay_server.access.bodies import receive
from assay_server.routing import Routes
from assay_server.state import DATABASE, LIVE
from assay_server.workers.team import TEAM
from assay_store.bundles import archives, folders, lineup
from assay_store.bundles.comparing import Comparison
from assay_store.bundles.lineup import Lineup
from assay_store.bundles.overview import Overview, overview
from assay_store.bundles.registry import Registered
from assay_store.records import Actor

routes = Routes()


class Rollback(Struct, frozen=True):
    """`all` undoes every promotion, so that each process serves what it was started with."""

    all: bool = False


@routes.api("GET", "/v1/models", "admin")
def list_bundles(request: web.Request) -> Overview:
    """List the bundles with their comparisons and shadow figures, and what each process serves."""
    return overview(request.app[DATABASE])


@routes.api("POST", "/v1/models", "admin", status=201)
async def register(request: web.Request, actor: Actor) -> Registered:
    """Register a bundle. The body is a zip of its folder."""
    try:
        with await asyncio.to_thread(folders.scratch_file) as archive:
            await receive(request, archive, MAX_BUNDLE_BYTES)
            database = request.app[DATABASE]
            return await asyncio.to_thread(archives.register, database, actor.name, archive)
    except BundleError as error:
        raise InputError(str(error), "body") from error


@routes.api("POST", "/v1/models/{model}/compare", "admin", status=202)
def compare(request: web.Request, actor: Actor, model: str) -> Comparison:
    """Start to compare a bundle with the live one on held-out decisions.

    The result appears in the list of bundles.
    """
    team = request.app[TEAM]
    return team.from_thread(team.at_first(_compare, actor.name, model))


async def _compare(app: web.Application, who: str, model: str) -> Comparison:
    """In the first worker, which so knows whether one is running."""
    return await asyncio.to_thread(app[LIVE].comparer.start, who, model, app[LIVE].current)


@routes.api("POST", "/v1/models/{model}/shadow", "admin")
def start_shadow(request: web.Request, actor: Actor, model: str) -> Lineup:
    """Run a bundle in shadow, in place of any other."""
    return lineup.set_shadow(request.app[DATABASE], actor.name, model)


@routes.api("DELETE", "/v1/shadow", "admin")
def stop_shadow(request: web.Request, actor: Actor) -> Lineup:
    """Stop the shadow. Its figures stay."""
    return lineup.set_shadow(request.app[DATABASE], actor.name, None)


@routes.api("POST", "/v1/models/{model}/promote", "admin")
def promote(request: web.Request, actor: Actor, model: str) -> Lineup:
    """Make a bundle the live one, in every server and stream worker, within seconds."""
    return lineup.promote(request.app[DATABASE], actor.name, model)


@routes.api("POST", "/v1/models/{model}/rollback", "admin")
def roll_back(request: web.Request, actor: Actor, model: str, body: Rollback) -> Lineup:
    """Undo the promotion of the live bundle."""
    return lineup.roll_back(request.app[DATABASE], actor.name, model, fully=body.all)


@routes.api("DELETE", "/v1/models/{model}", "admin")
def remove(request: web.Request, actor: Actor, model: str) -> None:
    """Remove a bundle that is neither live nor in shadow."""
    lineup.remove(request.app[DATABASE], actor.name, model)
