"""Data sets that are published as one file for each article."""

from pathlib import PurePosixPath
from typing import NamedTuple
from xml.etree import ElementTree

from msgspec import Struct

from assay.errors import InputError
from assay.formats.decoding import decode
from assay.formats.labels import label_of_folder
from assay.item import Item


class Article(NamedTuple):
    item: Item
    label: str
    outlet: str


class _NewsContent(Struct):
    text: str
    title: str | None = None
    url: str | None = None
    source: str | None = None


def read_webis(content: bytes, path: PurePosixPath) -> Article:
    """The BuzzFeed-Webis corpus: `articles/0001.xml`, with its rating inside."""
    try:
        article = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"not valid XML ({error}). Mend or remove it") from error
    text = article.findtext("mainText")
    if text is None:
        raise InputError("expected an article of the BuzzFeed-Webis corpus, with a <mainText>")
    title, url = article.findtext("title") or None, article.findtext("uri") or None
    item = Item(id=path.stem, kind="article", text=text, title=title, url=url)
    return Article(item, article.findtext("veracity", ""), article.findtext("portal", ""))


def read_fakenewsnet(content: bytes, path: PurePosixPath) -> Article:
    """FakeNewsNet: `politifact/fake/politifact123/news content.json`."""
    news = decode(content, _NewsContent)
    item = Item(
        id=path.parent.name or None,
        kind="article",
        text=news.text,
        title=news.title or None,
        url=news.url or None,
    )
    site = (news.source or "").rpartition("//")[2].removeprefix("www.")
    return Article(item, label_of_folder(path.parent.parent.name) or "", site)
