"""The rules that choose the stream's posts. They belong to the app, so none is ever deleted."""

import logging
from collections.abc import Sequence
from http import HTTPStatus

import msgspec
from yarl import URL

from assay import AssayError
from assay.limits import MAX_MESSAGE_BYTES
from assay_stream.feeds.reconnecting import DisconnectedError
from assay_stream.feeds.x.client import Client
from assay_stream.feeds.x.problems import HTTP_PAUSES, Problem, RefusedError
from assay_stream.logs import event

log = logging.getLogger(__name__)


class _Rule(msgspec.Struct):
    value: str


class _Meta(msgspec.Struct):
    next_token: str | None = None


class _Answer(msgspec.Struct):
    data: list[_Rule] = []
    meta: _Meta = msgspec.field(default_factory=_Meta)
    errors: list[Problem] = []


def require_rules(client: Client, wanted: Sequence[str]) -> None:
    url = client.endpoint.url / "rules"
    try:
        held = _held(client, url)
    except RefusedError as error:
        # A relay may pass on the stream alone.
        if error.status == HTTPStatus.NOT_FOUND and not wanted:
            return
        raise
    if missing := [rule for rule in dict.fromkeys(wanted) if rule not in held]:
        answer = _ask(client, url, {"add": [{"value": rule, "tag": "assay"} for rule in missing]})
        if errors := [error for error in answer.errors if error.title != "DuplicateRule"]:
            raise AssayError(f"X refused a rule ({Problem(errors=errors)}). Correct --rule")
    elif not held:
        raise AssayError(
            "the app has no rules, so X would send no posts. "
            "Add one, as in --rule 'vaccine lang:en -is:retweet'"
        )
    fields = event("rules", held=len(held), added=len(missing))
    log.info("The app had %s rules, and %s were added.", len(held), len(missing), extra=fields)


def _held(client: Client, url: URL) -> set[str]:
    answer = _ask(client, url)
    rules = {rule.value for rule in answer.data}
    while token := answer.meta.next_token:
        answer = _ask(client, url.with_query(pagination_token=token))
        rules.update(rule.value for rule in answer.data)
    return rules


def _ask(client: Client, url: URL, body: object = None) -> _Answer:
    with client.request(url, body) as response:
        content = response.read(MAX_MESSAGE_BYTES)
    try:
        return msgspec.json.decode(content, type=_Answer)
    except ValueError as error:
        raise DisconnectedError(f"X's rules cannot be read ({error})", HTTP_PAUSES) from error
