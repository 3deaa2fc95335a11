"""All that can be worked out of a sighting before it is this writer's turn."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from assay.copies import copy_key, copy_words, digest
from assay.evidence import author_key
from assay.formats.decoding import encode
from assay.formats.events import key_of
from assay_store import search, similarity
from assay_store.records import Sighting

# Beside its terms: its bands, its wording, its case and itself.
_OTHER_ROWS = 12
_CHARS_LIKE_A_ROW = 200


class Arrival(NamedTuple):
    """`row` is for `items`. Any arrival may turn out to be the first of its wording or case."""

    sighting: Sighting
    row: dict[str, Any]
    edit_key: bytes | None
    words: list[str]
    terms: list[int]
    bands: list[int]

    @property
    def post_keys(self) -> list[bytes]:
        """A deletion of any of these covers it."""
        return [key for key in (self.row["key"], self.row["repeats"], self.edit_key) if key]


def prepared(sightings: Iterable[Sighting], rows_at_once: int) -> Iterator[list[Arrival]]:
    """In parts that each write about that many rows."""
    part: list[Arrival] = []
    rows = 0
    for sighting in sightings:
        part.append(one := _arrival(sighting))
        rows += _OTHER_ROWS + len(one.terms) + sighting.item.size // _CHARS_LIKE_A_ROW
        if rows >= rows_at_once:
            yield _with_bands(part)
            part, rows = [], 0
    if part:
        yield _with_bands(part)


def _arrival(sighting: Sighting) -> Arrival:
    source, key, item, verdict, repeats, comment = sighting
    words = copy_words(item.wording)
    wording = copy_key(item, words)
    # What a reader says of an author is unverified, and a retweet names the original's author.
    author = item.author if source != "report" else None
    row = {
        "key": digest(key),
        "repeats": digest(repeats) if repeats else None,
        # A decision on an example must reach no real post.
        "copy_key": digest(f"example {wording.hex()}") if source == "example" else wording,
        "source": source,
        "followers": (author.followers or 0) if author and not repeats else 0,
        "author_key": author_key(item) if source == "stream" else None,
        "handle": search.handle_of(author.screen_name) if author else None,
        "item": encode(item),
        "verdict": encode(verdict),
        "comment": comment.encode(errors="replace") if comment else None,
    }
    return Arrival(sighting, row, _edit_key(sighting), words, search.item_terms(item), [])


def _edit_key(sighting: Sighting) -> bytes | None:
    """Only X gives an edit an id of its own."""
    own = key_of("x", sighting.item.id or "")
    is_from_x = sighting.source == "stream" and sighting.key.startswith(key_of("x", ""))
    return digest(own) if is_from_x and sighting.item.id and own != sighting.key else None


def _with_bands(part: list[Arrival]) -> list[Arrival]:
    """Together, as that is faster."""
    comparable = [
        one
        for one in part
        if one.sighting.source != "example" and similarity.is_comparable(one.sighting.item)
    ]
    found = similarity.bands_of([one.words for one in comparable])
    for one, bands in zip(comparable, found, strict=True):
        one.bands.extend(bands)
    return part
