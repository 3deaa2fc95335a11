"""Reads what a page's form sends."""

from aiohttp import web
from multidict import MultiDict

from assay.errors import MalformedError


async def read_form(request: web.Request) -> MultiDict[str]:
    """A browser sends each line break as two characters, though `maxlength` counted one."""
    try:
        fields = await request.post()
    except (ValueError, LookupError) as error:
        raise MalformedError("the form cannot be read. Send it as UTF-8") from error
    return MultiDict(
        (name, value.replace("\r\n", "\n"))
        for name, value in fields.items()
        if isinstance(value, str)
    )


def see_other(address: str) -> web.Response:
    return web.Response(status=303, headers={"Location": address})
