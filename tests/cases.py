"""Made-up cases for a test's database."""

import itertools

from assay import Author, Item, Verdict
from assay_store import intake
from assay_store.records import Actor, Sighting

ANN, BOB, ADMIN = Actor("ann"), Actor("bob"), Actor("root", is_admin=True)
CLAIM = "Drinking hot garlic water every morning cures the virus within two days, doctors admit"

_KEYS = itertools.count(1)


def sighting(
    text=CLAIM, score=0.9, *, key=None, source="stream", author=None, repeats=None, **fields
):
    """`author` is an Author, or a name that serves as both its id and its handle."""
    author = Author(id=author, screen_name=author) if isinstance(author, str) else author
    key = key or f"item:{next(_KEYS)}"
    item = Item(text=text, id=key.partition(":")[2], author=author, **fields)
    verdict = Verdict(item.id, "flagged", score, "test-0000", None, {"ngram": score}, ())
    return Sighting(source, key, item, verdict, repeats)


def stored(database, *args, **options):
    """The case of one new sighting."""
    return intake.store(database, [sighting(*args, **options)])[0]


def distinct_text(number):
    return f"Claim {number}a says {number}b causes {number}c"
