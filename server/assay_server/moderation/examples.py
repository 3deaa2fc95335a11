"""A few made-up cases, for trying the console before real ones arrive."""

import asyncio
from pathlib import Path

from aiohttp import web
from msgspec import Struct

from assay.formats.items import read_item
from assay_server.batching import BATCHER
from assay_server.routing import Routes
from assay_server.state import DATABASE
from assay_store import examples, intake
from assay_store.records import Actor, Sighting

routes = Routes()

ITEMS = list(map(read_item, Path(__file__).with_suffix(".jsonl").read_bytes().splitlines()))


class Added(Struct, frozen=True):
    case_ids: list[int]


class Removed(Struct, frozen=True):
    cases: int


@routes.api("POST", "/v1/examples", "moderate", status=201)
async def add_examples(request: web.Request, actor: Actor) -> Added:
    """Put made-up cases in the queue, in place of any earlier ones"""
    verdicts = await request.app[BATCHER].score(ITEMS, is_counted=False)
    sightings = [
        Sighting("example", f"example:{number}", item, verdict)
        for number, (item, verdict) in enumerate(zip(ITEMS, verdicts, strict=True))
    ]
    await asyncio.to_thread(remove_examples, request, actor)
    found = await asyncio.to_thread(intake.store, request.app[DATABASE], sightings)
    return Added(sorted({case for case in found if case}))


@routes.api("DELETE", "/v1/examples", "moderate")
def remove_examples(request: web.Request, actor: Actor) -> Removed:
    """Take the made-up cases out, decided or not"""
    return Removed(examples.remove(request.app[DATABASE], actor.name))
