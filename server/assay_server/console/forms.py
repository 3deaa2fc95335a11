"""Reads a form that has a text area."""

from aiohttp import web
from multidict import MultiDict

from assay_server.routing import read_form


async def read_as_typed(request: web.Request) -> MultiDict[str]:
    """A browser sends each line break as two characters, though `maxlength` counted one."""
    fields = await read_form(request)
    return MultiDict((name, value.replace("\r\n", "\n")) for name, value in fields.items())
