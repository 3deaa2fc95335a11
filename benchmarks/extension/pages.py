"""The saved pages of the research data, and how well an extracted text matches a true one."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from urllib.parse import urlsplit

import py3langid

# They were saved once they had loaded. Run again with no network, their scripts would undo that.
NO_SCRIPTS = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}


class SavedPage(NamedTuple):
    url: str
    html: str
    true_text: str

    @property
    def is_english(self) -> bool:
        return bool(py3langid.classify(self.true_text)[0] == "en")


def articles(data: Path) -> list[SavedPage]:
    return _read(data / "pages" / "articles" / "ground-truth.json")


def not_articles(data: Path) -> list[SavedPage]:
    return _read(data / "pages" / "not_articles" / "index.json")


def f1(pairs: Iterable[tuple[str, str]], words_at_once: int = 1) -> float:
    """Of the mean precision and the mean recall over pairs of an extracted and a true text."""
    precisions, recalls = [], []
    for texts in pairs:
        found, true = (_runs(text, words_at_once) for text in texts)
        shared = (found & true).total()
        precisions.append(shared / max(found.total(), 1))
        recalls.append(shared / max(true.total(), 1))
    precision, recall = mean(precisions), mean(recalls)
    return 2 * precision * recall / (precision + recall)


def _runs(text: str, length: int) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(zip(*(words[start:] for start in range(length)), strict=False))


def _read(index: Path) -> list[SavedPage]:
    pages = []
    for name, facts in json.loads(index.read_bytes()).items():
        html = gzip.decompress((index.parent / "html" / f"{name}.html.gz").read_bytes()).decode()
        # Under its own name, a browser would insist on https for many a site.
        parts = urlsplit(facts["url"])
        url = parts._replace(scheme="http", netloc=f"{parts.hostname}.example").geturl()
        pages.append(SavedPage(url, html, facts.get("articleBody", "")))
    return pages
