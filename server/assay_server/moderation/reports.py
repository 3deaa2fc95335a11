"""A reader sends an item to the moderators."""

import asyncio
from typing import Annotated, get_args

from aiohttp import web
from msgspec import Meta, Raw, Struct

from assay import Verdict
from assay.copies import copy_key
from assay.errors import InputError, TooLargeError
from assay.formats.decoding import decode, encode, within
from assay.formats.events import Platform, Post, key_of
from assay.formats.messages import require_post
from assay.limits import MAX_COMMENT_CHARS, MAX_REPORT_DETAIL_BYTES
from assay_server.access import addresses
from assay_server.batching import BATCHER
from assay_server.routing import Routes
from assay_server.state import DATABASE
from assay_store import intake, readers
from assay_store.database import Database
from assay_store.records import Actor, Sighting

routes = Routes()


class Remarks(Struct, frozen=True):
    """`reader` is for a service that passes on the reports of many: any id of its own for each.

    Without it, readers are told apart by their address. Neither is stored.
    """

    comment: Annotated[str, Meta(max_length=MAX_COMMENT_CHARS)] | None = None
    reader: Annotated[str, Meta(max_length=200)] | int | None = None


class Receipt(Struct, frozen=True):
    """The same for every report, so that it tells a reader nothing of the moderators' work."""

    received: bool


@routes.api("POST", "/v1/reports", "report", status=202)
async def report(request: web.Request, actor: Actor) -> Receipt:
    """Send an item, or a platform's message with one post, to the moderators"""
    post, remarks = await asyncio.to_thread(read_report, await request.read())
    [verdict] = await request.app[BATCHER].score([post.item], is_counted=False)
    named = addresses.client(request) if remarks.reader in (None, "") else remarks.reader
    reader = repr((actor.name, str(named)))
    await asyncio.to_thread(_store, request.app[DATABASE], post, verdict, reader, remarks.comment)
    return Receipt(True)


def read_report(body: bytes) -> tuple[Post, Remarks]:
    fields, remarks = decode(body, dict[str, Raw]), decode(body, Remarks)
    if "item" not in fields or "text" in fields:
        return _post(body), remarks
    try:
        return _post(bytes(fields["item"])), remarks
    except InputError as error:
        raise within("item", error) from error


def _post(message: bytes) -> Post:
    post = require_post(message)
    if not post.item.wording.strip():
        raise InputError("a report needs a text for the moderators to read", "text")
    details = {name: encode(getattr(post.item, name)) for name in post.item.__struct_fields__}
    del details["text"], details["title"]
    if sum(map(len, details.values())) > MAX_REPORT_DETAIL_BYTES:
        raise TooLargeError(
            f"the fields besides the text are over {MAX_REPORT_DETAIL_BYTES >> 10} KB. Shorten it",
            max(details, key=lambda name: len(details[name])),
        )
    return post


def _store(
    database: Database, post: Post, verdict: Verdict, reader: str, comment: str | None
) -> None:
    key = readers.report_key(database, reader, copy_key(post.item))
    said = (comment or "").strip() or None
    intake.store(database, [Sighting("report", key, post.item, verdict, _claimed(post), said)])


def _claimed(post: Post) -> str | None:
    """The key of the post whose deletion erases this report. A retweet's text is its original's."""
    item = post.item
    if post.repeats is None and item.id is not None and item.platform in get_args(Platform):
        return key_of(item.platform, item.id)  # type: ignore[arg-type]
    return post.repeats or post.key
