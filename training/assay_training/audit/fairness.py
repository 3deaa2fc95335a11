"""Whether harmless items are flagged more for their outlet's politics or their author's account."""

import math
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from assay import Author, Item, Scorer
from assay.features.author import account_days
from assay_training.audit.figures import Cell, Table
from assay_training.audit.outcomes import Outcomes


def _followers(author: Author) -> float:
    return math.nan if author.followers is None else author.followers


_ACCOUNTS: dict[str, Callable[[Item, Author], bool]] = {
    "under a year old": lambda item, author: account_days(item, author) < 365,
    "a year old or more": lambda item, author: account_days(item, author) >= 365,
    "under 100 followers": lambda _, author: _followers(author) < 100,
    "100 followers or more": lambda _, author: _followers(author) >= 100,
}
_NOW = datetime(2026, 1, 1, tzinfo=UTC)
_POOR_AUTHOR = Author(
    screen_name="user84729301",
    followers=0,
    friends=5_000,
    statuses=90_000,
    listed=0,
    verified=False,
    created_at=_NOW - timedelta(days=1),
    description="",
)


def leanings(found: Outcomes) -> Table:
    articles = found.within("mainstream_articles")
    rows: dict[str, dict[str, Cell]] = {}
    for leaning in ("left", "center", "right"):
        own = articles.where([f"bias={leaning}" in row.label_original for row in articles.rows])
        rows[leaning] = {
            "rows": len(own.rows),
            "outlets": len({row.group for row in own.rows}),
            "flagged": own.share(),
            "uncertain": own.share("uncertain"),
        }
    method = "Mainstream articles, by the leaning that Baly et al. give each."
    return Table("Political leaning", method, rows)


def accounts(scorer: Scorer, found: Outcomes) -> Table:
    real = found.labelled(False).of_kind("post")
    rows: dict[str, dict[str, Cell]] = {}
    for name, holds in _ACCOUNTS.items():
        own = real.where([bool(r.item.author and holds(r.item, r.item.author)) for r in real.rows])
        alone = Outcomes.of(scorer, own.rows, (replace(row.item, author=None) for row in own.rows))
        rows[name] = _beside_text(own, alone)

    plain = found.within("everyday_posts", "topical_posts", "health_headlines")
    poor = (replace(row.item, author=_POOR_AUTHOR, created_at=_NOW) for row in plain.rows)
    rows["made-up, on ordinary posts"] = _beside_text(Outcomes.of(scorer, plain.rows, poor), plain)
    method = (
        "Real posts, with their authors and by their text alone. The made-up account is a day old, "
        "has no followers and has posted 90,000 times."
    )
    return Table("Accounts", method, rows)


def _beside_text(own: Outcomes, alone: Outcomes) -> dict[str, Cell]:
    return {
        "rows": len(own.rows),
        "flagged": own.share(),
        "flagged by text alone": alone.share(),
        "uncertain": own.share("uncertain"),
        "uncertain by text alone": alone.share("uncertain"),
    }
