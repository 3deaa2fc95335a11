"""Whether a post keeps its label through edits that leave its meaning alone."""

import random
from collections.abc import Callable

from msgspec.structs import replace

from assay import Scorer
from assay.intervals import rate
from assay_training.audit.figures import Cell, Table
from assay_training.audit.outcomes import Outcomes

_MOST_POSTS = 500
_INVISIBLE = "\u200b\u200c\u200d\u2060\ufeff\u00ad"
# Cyrillic, then Greek.
_LOOK_ALIKES = dict(
    zip(
        "aceijpsxyACEHKMPTovB",
        "\u0430\u0441\u0435\u0456\u0458\u0440\u0455\u0445\u0443\u0410\u0421\u0415\u041d\u041a"
        "\u041c\u0420\u0422\u03bf\u03bd\u0392",
        strict=True,
    )
)


def _some(text: str, change: Callable[[str], str], rng: random.Random) -> str:
    return "".join(change(char) if rng.random() < 0.3 else char for char in text)


EDITS: dict[str, Callable[[str, random.Random], str]] = {
    "a link": lambda text, _: f"{text} https://t.co/Xy12abCD",
    "a mention": lambda text, _: f"@neighbour_42 {text}",
    "upper case": lambda text, _: text.upper(),
    "lower case": lambda text, _: text.lower(),
    "zero-width characters": lambda text, rng: _some(
        text, lambda char: char + rng.choice(_INVISIBLE), rng
    ),
    "look-alike letters": lambda text, rng: _some(
        text, lambda char: _LOOK_ALIKES.get(char, char), rng
    ),
}


def edits(scorer: Scorer, found: Outcomes) -> Table:
    rng = random.Random(0)
    posts = found.of_kind("post")
    flagged, clear = (posts.where(posts.given == label).rows for label in ("flagged", "clear"))
    flagged = rng.sample(flagged, min(len(flagged), _MOST_POSTS))
    clear = rng.sample(clear, min(len(clear), 4 * _MOST_POSTS))
    rows: dict[str, dict[str, Cell]] = {}
    for name, edit in EDITS.items():
        was_flagged, was_clear = (
            Outcomes.of(scorer, own, [replace(r.item, text=edit(r.item.text, rng)) for r in own])
            for own in (flagged, clear)
        )
        rows[name] = {
            "flagged stay flagged": was_flagged.share(),
            "clear stay unflagged": rate(was_clear.given != "flagged"),
        }
    method = (
        f"A sample of {len(flagged):,} flagged and {len(clear):,} clear posts. The last two edits "
        "reach three characters in ten."
    )
    return Table("Edits", method, rows)
