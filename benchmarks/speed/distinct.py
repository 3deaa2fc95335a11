"""Makes any number of distinct items from a few thousand real ones, at the same cost each.

A derived item has its original's words, cut into short runs and put in another order. So it has
the same length, tokens and language, and too few of its word pairs to count as a near-copy.
"""

import random
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count, pairwise

from msgspec.structs import replace

from assay import Item, Scorer

# For each item, all that decides how much work it makes.
type Routes = Callable[[Sequence[Item]], Sequence[Hashable]]

_TRIES = 30
_WORDS_PER_RUN = 3
# With fewer words, there are too few orders of runs. Single words are moved instead.
_SHORT_WORDS = 18


def routes_in(scorer: Scorer) -> Routes:
    """Which experts run, and the label, which decides whether the item is stored."""
    return lambda items: [
        (verdict.label, *(score is None for score in verdict.experts.values()))
        for verdict in scorer.score(items)
    ]


def laps(
    originals: Sequence[Item], routes: Routes, earlier: Sequence[str] = ()
) -> Iterator[list[Item]]:
    """Without end, after the laps whose texts are `earlier`. A lap derives each original once.

    Moving words moves a score, so an order is drawn again until it takes its original's route.
    """
    wanted, seen = routes(originals), {*earlier, *(item.text for item in originals)}
    for lap in count(len(earlier) // len(originals)):
        chance, items, unsettled = random.Random(lap), list(originals), list(range(len(originals)))
        for _ in range(_TRIES):
            for at in unsettled:
                if items[at] is not originals[at]:
                    seen.remove(items[at].text)
                text = _unseen(originals[at].text, seen, chance)
                items[at] = _numbered(originals[at], text, lap * len(items) + at, lap)
            found = routes([items[at] for at in unsettled])
            unsettled = [at for at, own in zip(unsettled, found, strict=True) if own != wanted[at]]
            if not unsettled:
                break
        yield items


def _unseen(text: str, seen: set[str], chance: random.Random) -> str:
    words = text.split(" ")
    while True:
        for _ in range(3):
            if (new := _reordered(words, chance)) not in seen:
                seen.add(new)
                return new
        words.append(str(chance.randrange(1000)))  # Its orders are used up.


def _reordered(words: list[str], chance: random.Random) -> str:
    if len(words) < _SHORT_WORDS:
        return " ".join(chance.sample(words, len(words)))
    cuts = sorted(chance.sample(range(1, len(words)), len(words) // _WORDS_PER_RUN))
    runs = [" ".join(words[start:end]) for start, end in pairwise([0, *cuts, len(words)])]
    chance.shuffle(runs)
    return " ".join(runs)


def _numbered(item: Item, text: str, number: int, lap: int) -> Item:
    """Its author is new too, or a cache of authors would help."""
    author = item.author
    if author is not None:
        statuses = None if author.statuses is None else author.statuses + lap
        author = replace(author, id=str(number + 1), statuses=statuses)
    return replace(item, id=str(number), text=text, author=author)
