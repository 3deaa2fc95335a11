"""The text of a post that comes as HTML."""

import re
from functools import cache
from itertools import chain
from typing import Any

from assay.errors import InputError
from assay.formats.links import spelt_out

_BREAKS = {
    **dict.fromkeys(("br", "li"), "\n"),
    **dict.fromkeys(("p", "div", "blockquote", "pre", "ul", "ol"), "\n\n"),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "\n\n"),
}
_BLANK_LINES = re.compile(r"\n{3,}")
# What Mastodon puts before the link to a quoted post, for apps that cannot show quotes.
_QUOTE_MARK = "RE:"
# Past 2,048 levels the parser drops text, and says nothing.
_DEEPEST = 1_000


def text_of(html: str, field: str) -> str:
    """Mastodon shortens a link by hiding parts of it with CSS, so the text has all of it."""
    inner = html.removeprefix("<p>").removesuffix("</p>")
    if "<" not in inner and "&" not in inner:
        return inner.strip()
    etree, parser = _lxml()
    root = etree.fromstring(f"<div>{html}".replace("\0", "").encode(), parser)
    parts: list[str] = []
    link_start = depth = 0
    # What follows a stray `</html>` is put beside the root.
    walks = (etree.iterwalk(top, ("start", "end")) for top in (root, *root.itersiblings()))
    for event, element in chain.from_iterable(walks):
        tag = element.tag
        if (depth := depth + (1 if event == "start" else -1)) > _DEEPEST:
            raise InputError("HTML nested too deeply", field)
        if event == "start":
            text = element.text or ""
            if _QUOTE_MARK in text and "quote-inline" in element.get("class", ""):
                text = text.replace(_QUOTE_MARK, "", 1)
            if tag == "a":
                link_start = len(parts)
            elif tag in _BREAKS:
                parts.append(_BREAKS[tag])
            parts.append(text)
            continue
        if tag == "a":
            parts[link_start:] = [spelt_out("".join(parts[link_start:]), element.get("href", ""))]
            link_start = len(parts)
        elif _BREAKS.get(tag) == "\n\n":
            parts.append("\n\n")
        parts.append(element.tail or "")
    return _BLANK_LINES.sub("\n\n", "".join(parts)).strip()


@cache
def _lxml() -> tuple[Any, Any]:
    """Loaded on first use, as most runs see no HTML. `html.parser` stalls on some broken markup."""
    from lxml import etree  # type: ignore[import-untyped]  # noqa: PLC0415

    return etree, etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
