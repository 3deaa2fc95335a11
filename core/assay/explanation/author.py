"""Finds the facts about an account without which its part in a score would shrink."""

from collections.abc import Iterator, Mapping

import numpy as np
from msgspec.structs import replace

from assay.combiners import Combiner
from assay.ensemble import Ensemble
from assay.explanation.rescoring import listed, reread
from assay.features.author import account_days
from assay.item import Author, Item
from assay.verdict import Reason

_MOST_FACTS = 3
# In logits. About half a point of score, at the steepest.
_NOTABLE_FALL = 0.02
_COUNTS = {
    "followers": "has {:,} follower{}",
    "friends": "follows {:,} account{}",
    "statuses": "has posted {:,} time{}",
    "favourites": "has liked {:,} post{}",
    "listed": "is on {:,} list{}",
}


def author_reason(
    item: Item,
    opinions: Mapping[str, float],
    of_author: Ensemble,
    combiner: Combiner,
    alone: float,
    score: float,
) -> Reason:
    facts = dict(_facts(item, item.author or Author()))
    copies = [replace(item, author=None), *facts.values()]
    readers = {name: expert for name, expert in of_author.experts.items() if name in opinions}
    fallen = reread(copies, readers).falls(opinions, combiner) * np.sign(score - alone)
    if fallen[0] <= 0:
        # The account pulled the other way, but across the edge of the band of doubt.
        message = (
            f"Without the author the score would be {alone:.2f}, not {score:.2f}, only because the "
            "account changed how closely the text was read."
        )
        return Reason("author", message)
    moved = fallen[1:]
    best = np.argsort(-moved, kind="stable")[:_MOST_FACTS]
    telling = [list(facts)[index] for index in best if moved[index] >= _NOTABLE_FALL]
    verb = "raised" if score > alone else "lowered"
    message = f"The author's account {verb} the score from {alone:.2f} to {score:.2f}"
    return Reason("author", f"{message}: it {listed(telling)}." if telling else f"{message}.")


def _facts(item: Item, author: Author) -> Iterator[tuple[str, Item]]:
    """Each fact in plain words, with the item as it would be if that fact were not known."""

    def without(field: str) -> Item:
        return replace(item, author=replace(author, **{field: None}))

    for field, phrase in _COUNTS.items():
        if (count := getattr(author, field)) is not None:
            yield phrase.format(count, "s" * (count != 1)), without(field)
    if not np.isnan(days := account_days(item, author)):
        age, unit = (int(days), "day") if days < 2 * 365 else (int(days / 365), "year")
        yield f"was {age} {unit}{'s' * (age != 1)} old", without("created_at")
    if author.verified is not None:
        yield "is verified" if author.verified else "is not verified", without("verified")
    if author.description is not None:
        length = len(author.description.strip())
        described = f"has a description of {length:,} characters"
        yield described if length else "has no description", without("description")
    if name := author.screen_name:
        shape = "that ends in digits" if name[-1].isdigit() else f"of {len(name)} characters"
        yield f"has a handle {shape}", without("screen_name")
    if item.client:
        # Not by name: the name is the author's own text.
        yield "used this kind of app to post", replace(item, client=None)
