"""What the pages of this package share: a form that is refused comes back with the reason."""

from collections.abc import Mapping
from typing import Any

from aiohttp import web

from assay.errors import InputError
from assay.limits import MIN_PASSWORD_CHARS
from assay_server.access import cookies, csrf
from assay_server.console.rendering import render
from assay_server.problems import problem_of
from assay_server.routing import CALLER
from assay_store.accounts.errors import ThrottledError, UnauthorizedError
from assay_store.errors import ConflictError

# Those that the person can put right in the same form.
MISTAKES = (InputError, ConflictError, UnauthorizedError, ThrottledError)


def render_form(
    request: web.Request, template: str, error: Exception | None = None, **values: Any
) -> web.Response:
    problem, headers = problem_of(error) if error else (None, {})
    secret = csrf.form_secret(request)
    response = render(
        request,
        f"access/{template}",
        problem.status if problem else 200,
        problem=problem,
        shortest_password=MIN_PASSWORD_CHARS,
        form_token=csrf.token_for(secret),
        **values,
    )
    response.headers.update(headers)
    if CALLER not in request:
        cookies.write(request, "form", secret)
    return response


def check_repeated(form: Mapping[str, str], field: str) -> None:
    if form.get("repeated", form.get(field)) != form.get(field):
        raise InputError("the two passwords differ. Type them again", "repeated")
