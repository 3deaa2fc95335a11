"""The page of the bundles, and its forms."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Literal

from aiohttp import web
from msgspec import Struct

from assay_server.console.rendering import render
from assay_server.learning import bundles, numbers
from assay_server.problems import problem_of
from assay_server.routing import CALLER, Routes, from_fields, read_form, redirect
from assay_server.state import DATABASE, LIVE
from assay_server.workers.team import TEAM
from assay_store.bundles import processes
from assay_store.bundles.comparison import CAVEAT, FIGURE_NAMES
from assay_store.bundles.lineup import Lineup
from assay_store.errors import ConflictError, NotFoundError

routes = Routes()

# Most changes take effect within this, so that the next page can show their result.
_SECONDS_TO_WAIT = 5


class _Form(Struct, frozen=True):
    action: Literal["compare", "shadow", "stop_shadow", "promote", "rollback", "remove"]
    model: str
    all: bool = False


@routes.page("GET", "/models", "admin")
async def models(request: web.Request) -> web.Response:
    return await _page(request)


@routes.page("POST", "/models", "admin")
async def act(request: web.Request) -> web.Response:
    form = from_fields(await read_form(request), _Form)
    try:
        await asyncio.to_thread(_act, request, form)
    except (ConflictError, NotFoundError) as error:
        problem, _ = problem_of(error)
        return await _page(request, problem.status, problem.detail)
    return redirect(f"/models#{form.model}" if form.action == "compare" else "/models")


def _act(request: web.Request, form: _Form) -> None:
    actor, team = request[CALLER].actor, request.app[TEAM]
    given = request, actor, form.model
    actions: dict[str, Callable[[], object]] = {
        "compare": partial(bundles.compare, *given),
        "shadow": partial(bundles.start_shadow, *given),
        "stop_shadow": partial(bundles.stop_shadow, request, actor),
        "promote": partial(bundles.promote, *given),
        "rollback": partial(bundles.roll_back, *given, bundles.Rollback(form.all)),
        "remove": partial(bundles.remove, *given),
    }
    if isinstance(result := actions[form.action](), Lineup):
        processes.after_following(request.app[DATABASE], result, _SECONDS_TO_WAIT)
    elif form.action == "compare":
        team.from_thread(team.at_first(_wait_for_comparison))


async def _wait_for_comparison(app: web.Application) -> None:
    await asyncio.to_thread(app[LIVE].comparer.wait, _SECONDS_TO_WAIT)


async def _page(request: web.Request, status: int = 200, refusal: str = "") -> web.Response:
    return render(
        request,
        "learning/models.html",
        status,
        overview=await asyncio.to_thread(bundles.list_bundles, request),
        serving=request.app[LIVE].current,
        refusal=refusal,
        caveat=CAVEAT,
        figure_names=FIGURE_NAMES,
        numbers=numbers,
    )
