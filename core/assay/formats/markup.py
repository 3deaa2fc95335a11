"""The text of a post that comes as HTML."""

import re
import threading
from collections.abc import Mapping

from assay.errors import TooLargeError
from assay.formats.links import spelt_out

_BREAKS = {
    **dict.fromkeys(("br", "li"), "\n"),
    **dict.fromkeys(("p", "div", "blockquote", "pre", "ul", "ol"), "\n\n"),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "\n\n"),
}
_BLANK_LINES = re.compile(r"\n{3,}")
# What Mastodon puts before the link to a quoted post, for apps that cannot show quotes.
_QUOTE_MARK = "RE:"
# Far more than a post has. The time that unmatched tags take grows with their square.
_MOST_TAGS = 10_000
# A parser is slow to make, and reads one text at a time.
_THREAD = threading.local()


def text_of(html: str, field: str) -> str:
    """Mastodon shortens a link by hiding parts of it with CSS, so the text has all of it."""
    inner = html.removeprefix("<p>").removesuffix("</p>")
    if "<" not in inner and "&" not in inner:
        return inner.strip()
    if html.count("<") > _MOST_TAGS:
        raise TooLargeError(f"more than {_MOST_TAGS:,} tags. Send its text as an item", field)
    # Imported here, as most runs see no HTML. `html.parser` stalls on some broken markup.
    from lxml import etree  # noqa: PLC0415

    if not hasattr(_THREAD, "parser"):
        _THREAD.parser = etree.HTMLParser(target=_Text(), encoding="utf-8", huge_tree=True)
    text = etree.fromstring(f"<div>{html}".replace("\0", "").encode(), _THREAD.parser)
    return _BLANK_LINES.sub("\n\n", text).strip()


class _Text:
    """Takes the parser's events. A tree would lose deep text, and stall on many attributes."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._link: tuple[int, str] | None = None
        self._opens_quote = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._opens_quote = "quote-inline" in attributes.get("class", "")
        if tag == "a":
            self._link = len(self._parts), attributes.get("href", "")
        elif tag in _BREAKS:
            self._parts.append(_BREAKS[tag])

    def data(self, text: str) -> None:
        self._parts.append(text.replace(_QUOTE_MARK, "", 1) if self._opens_quote else text)
        self._opens_quote = False

    def end(self, tag: str) -> None:
        if tag == "a" and self._link:
            (start, url), self._link = self._link, None
            self._parts[start:] = [spelt_out("".join(self._parts[start:]), url)]
        elif _BREAKS.get(tag) == "\n\n":
            self._parts.append("\n\n")

    def close(self) -> str:
        parts, self._parts, self._link = self._parts, [], None
        return "".join(parts)
