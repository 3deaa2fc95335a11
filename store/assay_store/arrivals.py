"""All that can be worked out of a sighting before it is this writer's turn."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from assay.copies import copy_key, copy_words, digest
from assay.evidence import author_key
from assay.formats.decoding import encode
from assay.formats.events import key_of
from assay_store import postings, search, similarity
from assay_store.records import Sighting
from assay_store.similarity import Signature

# Each of these in a text is about as much work to index and compare as one more post.
_CHARS_LIKE_A_POST = 300
_FROM_X = key_of("x", "")


class Arrival(Struct, gc=False):
    """Any may turn out to be the first of its wording or case. Most fields are those of `items`."""

    sighting: Sighting
    key: bytes
    repeats: bytes | None
    copy_key: bytes
    followers: int
    author_key: bytes | None
    handle: int | None
    item: bytes
    verdict: bytes
    comment: bytes | None
    edit_key: bytes | None
    words: list[str]
    terms: bytes
    signature: Signature = Signature((), 0)

    @property
    def post_keys(self) -> tuple[bytes | None, ...]:
        """A deletion of any of these covers it."""
        return self.key, self.repeats, self.edit_key

    def row(self, item_id: int, case_id: int, now: float) -> tuple[object, ...]:
        return (
            *(item_id, self.key, self.repeats, self.copy_key, case_id, self.sighting.source),
            *(self.followers, self.author_key, self.handle, now),
            *(self.item, self.verdict, self.comment),
        )


def prepared(sightings: Iterable[Sighting], posts_at_once: int) -> Iterator[list[Arrival]]:
    """In parts that are each about as much work as that many posts."""
    part: list[Arrival] = []
    posts = 0
    for sighting in sightings:
        part.append(_arrival(sighting))
        posts += 1 + sighting.item.size // _CHARS_LIKE_A_POST
        if posts >= posts_at_once:
            yield _signed(part)
            part, posts = [], 0
    if part:
        yield _signed(part)


def _arrival(sighting: Sighting) -> Arrival:
    source, key, item, verdict, repeats, comment = sighting
    words = copy_words(item.wording)
    wording = copy_key(item, words)
    # What a reader says of an author is unverified, and a retweet names the original's author.
    author = item.author if source != "report" else None
    return Arrival(
        sighting,
        key=digest(key),
        repeats=digest(repeats) if repeats else None,
        # A decision on an example must reach no real post.
        copy_key=digest(f"example {wording.hex()}") if source == "example" else wording,
        followers=(author.followers or 0) if author and not repeats else 0,
        author_key=author_key(item) if source == "stream" else None,
        handle=search.handle_of(author.screen_name) if author else None,
        item=encode(item),
        verdict=encode(verdict),
        comment=comment.encode(errors="replace") if comment else None,
        edit_key=_edit_key(sighting),
        words=words,
        terms=postings.packed(search.item_terms(item)),
    )


def _edit_key(sighting: Sighting) -> bytes | None:
    """Only X gives an edit an id of its own."""
    if sighting.source != "stream" or not sighting.key.startswith(_FROM_X) or not sighting.item.id:
        return None
    own = key_of("x", sighting.item.id)
    return digest(own) if own != sighting.key else None


def _signed(part: list[Arrival]) -> list[Arrival]:
    """Together, as that is faster."""
    comparable = [
        one
        for one in part
        if one.sighting.source != "example" and similarity.is_comparable(one.sighting.item)
    ]
    found = similarity.signatures_of([one.words for one in comparable])
    for one, signature in zip(comparable, found, strict=True):
        one.signature = signature
    return part
