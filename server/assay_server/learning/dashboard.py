"""The dashboard, and the preview of another threshold."""

import asyncio
from typing import Annotated, get_args

from aiohttp import web
from msgspec import Meta, Struct

from assay.item import KINDS, Kind
from assay_server.console.rendering import render
from assay_server.learning import dashboard_plots, numbers
from assay_server.routing import Routes, from_fields
from assay_server.state import DATABASE, LIVE
from assay_store.dashboard.periods import PeriodName
from assay_store.dashboard.preview import Preview, preview
from assay_store.dashboard.trends import Trends, trends
from assay_store.errors import NotFoundError

routes = Routes()


class TrendsQuery(Struct, frozen=True):
    period: PeriodName = "week"


class PreviewQuery(TrendsQuery, frozen=True):
    kind: Kind = "post"
    model: Annotated[str, Meta(pattern=r"^[a-z0-9_-]+$", max_length=80)] | None = None


class _PageQuery(PreviewQuery, frozen=True):
    threshold: Annotated[float, Meta(ge=0.01, le=0.99)] | None = None


@routes.api("GET", "/v1/dashboard", "moderate")
def get_trends(request: web.Request, query: TrendsQuery) -> Trends:
    """Volume, flag rate, backlog, the share of flags confirmed, and drift, over a period."""
    return trends(request.app[DATABASE], query.period)


@routes.api("GET", "/v1/dashboard/thresholds", "moderate")
def get_preview(request: web.Request, query: PreviewQuery) -> Preview:
    """What each other threshold would have done over a period."""
    if found := preview(request.app[DATABASE], query.period, query.kind, query.model):
        return found
    who = query.model or "Assay"
    raise NotFoundError(f"{who} has scored no {query.kind}s in this period. Choose another")


@routes.page("GET", "/dashboard", "moderate")
async def dashboard(request: web.Request) -> web.Response:
    # Making a year's plots takes long enough to delay other requests.
    return await asyncio.to_thread(_page, request, from_fields(request.query, _PageQuery))


def _page(request: web.Request, query: _PageQuery) -> web.Response:
    found = get_trends(request, query)
    other = preview(request.app[DATABASE], query.period, query.kind, query.model)
    chosen = other and (other.at(query.threshold) if query.threshold else other.today)
    live = request.app[LIVE].current
    is_live = other and other.model == live.model
    budgets = live.manifest.policy(query.kind).by_budget if is_live else {}
    return render(
        request,
        "learning/dashboard.html",
        query=query,
        periods=get_args(PeriodName),
        kinds=KINDS,
        trends=found,
        plots=dashboard_plots.of_trends(found),
        preview=other,
        chosen=chosen,
        curve=dashboard_plots.of_preview(other, chosen) if other and chosen else None,
        nearest_budget=min(
            budgets.items(),
            key=lambda pair: abs(pair[1].flagged - (query.threshold or 0)),
            default=None,
        ),
        numbers=numbers,
    )
