"""The page at `/`, where a person pastes a text and reads its verdict."""

from collections.abc import Iterator

import jinja2
from aiohttp import web

from assay import Item, Verdict
from assay.errors import InputError, MalformedError
from assay_server.batching import BATCHER
from assay_server.problems import input_problem
from assay_server.routing import Routes
from assay_server.state import LIVE

routes = Routes()

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("assay_server"), autoescape=True, undefined=jinja2.StrictUndefined
)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
}


@routes.page("GET", "/", "moderate")
async def form(request: web.Request) -> web.Response:
    return _render(request)


@routes.page("POST", "/", "moderate")
async def check(request: web.Request) -> web.Response:
    try:
        fields = await request.post()
    except (ValueError, LookupError) as error:
        raise MalformedError("the form cannot be read. Send it as UTF-8") from error
    title, text = (str(fields.get(name, "")) for name in ("title", "text"))
    try:
        item = Item(text=text, title=title.strip() or None)
    except InputError as error:
        return _render(request, title, text, error=error)
    [verdict] = await request.app[BATCHER].score([item], explain=True)
    return _render(request, title, text, verdict)


def _render(
    request: web.Request,
    title: str = "",
    text: str = "",
    verdict: Verdict | None = None,
    error: InputError | None = None,
) -> web.Response:
    spans = [span for reason in verdict.reasons for span in reason.spans] if verdict else []
    html = _TEMPLATES.get_template("check.html").render(
        title=title,
        text=text,
        verdict=verdict,
        error=error,
        runs=list(_runs(text, spans)) if spans else [],
        model=request.app[LIVE].current.model,
    )
    status = input_problem(error).status if error else 200
    return web.Response(text=html, status=status, content_type="text/html", headers=_HEADERS)


def _runs(text: str, spans: list[tuple[int, int]]) -> Iterator[tuple[str, bool]]:
    """The text in order, each run with whether it is marked."""
    position = 0
    for start, end in spans:
        yield text[position:start], False
        yield text[start:end], True
        position = end
    yield text[position:], False
