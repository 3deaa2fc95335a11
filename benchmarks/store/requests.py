"""The kinds of request that are timed. Each call of one asks something else, where it can."""

import random
import time
from collections import Counter
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from assay_store import decisions, leases, queue, search, settings
from assay_store.case_files import case_file
from assay_store.database import Database
from assay_store.records import Actor, Filter, moment
from benchmarks.store.filling import DAYS
from benchmarks.store.sightings import Traffic

_MODERATOR = Actor("benchmark", is_admin=True)


class Requests:
    def __init__(self, database: Database, traffic: Traffic) -> None:
        self._database, self._traffic, self._random = database, traffic, random.Random(0)
        counted = Counter(word.lower() for _ in range(20_000) for word in traffic.text().split())
        self._words = [w for w, _ in counted.most_common() if w.isalpha() and search.terms_of(w)]
        self._start = case_file(database, 1).case.opened_at
        self._batches: list[int] = []
        with database.reading() as connection:
            self._last_case: int = settings.read(connection, "last.cases")

    def kinds(self) -> dict[str, Callable[[], object]]:
        chance, page, word = self._random, self._page, self._word
        return {
            "Queue: first page": page,
            "Queue: a page at any depth": lambda: page(f"{chance.uniform(0.6, 1.1)}_1"),
            "Queue: flags": lambda: page(state="open", lane="flags"),
            "Queue: reports": lambda: page(state="open", lane="reports"),
            "Queue: escalated or disputed": lambda: page(state=self._seldom_state()),
            "Queue: decided": lambda: page(state="decided"),
            "Queue: counts of the tabs": lambda: queue.counts(self._database),
            "Queue: articles": lambda: page(kind="article"),
            "Queue: decided as satire": lambda: page(outcome="satire"),
            "Queue: score above": lambda: page(min_score=chance.uniform(0.6, 1)),
            "Queue: score below": lambda: page(max_score=chance.uniform(0.6, 1)),
            "Queue: a narrow range of scores": lambda: page(**self._scores(0.001)),
            "Queue: one day": lambda: page(**self._period(24)),
            "Queue: two hours": lambda: page(**self._period(2)),
            "Queue: empty, by kind and lane": lambda: page(kind="article", lane="reports"),
            "Queue: empty, by score": lambda: page(max_score=0.3),
            "Queue: empty, by time": lambda: page(since=moment(time.time() + 60)),
            "Search: a rare word": lambda: page(q=word(5_000, len(self._words))),
            "Search: a common word": lambda: page(q=word(0, 50)),
            "Search: a page at any depth": lambda: page(str(self._case()), q=word(0, 50)),
            "Search: two common words": lambda: page(q=f"{word(0, 50)} {word(0, 50)}"),
            "Search: four common words": lambda: page(q=" ".join(word(0, 50) for _ in range(4))),
            "Search: a phrase": lambda: page(q=f"{word(0, 500)} {self._traffic.text(4)}"),
            "Search: no match": lambda: page(q=f"{word(0, 50)} zq{word(0, 500)}"),
            "Search: among the open": lambda: page(q=word(0, 500), state="open", lane="flags"),
            "Search: among reports": lambda: page(q=word(0, 500), state="open", lane="reports"),
            "Search: escalated or disputed": lambda: page(
                q=word(0, 50), state=self._seldom_state()
            ),
            "Search: in one day": lambda: page(q=word(0, 500), **self._period(24)),
            "Search: an author": lambda: page(author=f"user{self._traffic.author_number()}"),
            "Search: a busy author and a word": lambda: page(author="user0", q=word(0, 500)),
            "A case's page": lambda: case_file(self._database, self._case()),
            "Next case": self._next,
            "Next case, with a filter": lambda: self._next(lane="reports", min_score=0.9),
            "Next case, its page and a decision": self._review,
        }

    def undo(self) -> None:
        """So that the next run finds the same queue."""
        for batch in self._batches:
            decisions.undo(self._database, _MODERATOR, batch)

    def _page(self, after: str | None = None, **wanted: Any) -> object:
        return queue.page(self._database, Filter(**wanted), after)

    def _next(self, **wanted: Any) -> int | None:
        return leases.next_case(self._database, _MODERATOR, Filter(**wanted))

    def _review(self) -> None:
        """From the top of the queue, where the viral cases are."""
        if case := self._next():
            case_file(self._database, case)
            made = decisions.decide(self._database, _MODERATOR, case, "misinformation")
            self._batches.append(made.batch)

    def _word(self, first: int, last: int) -> str:
        """By its rank in frequency."""
        return self._random.choice(self._words[first:last])

    def _case(self) -> int:
        return self._random.randint(1, self._last_case)

    def _seldom_state(self) -> str:
        return self._random.choice(["escalated", "disputed"])

    def _scores(self, width: float) -> dict[str, Any]:
        least = self._random.uniform(0.6, 1 - width)
        return {"min_score": least, "max_score": least + width}

    def _period(self, hours: int) -> dict[str, Any]:
        since = self._start + timedelta(self._random.uniform(0, DAYS - 1))
        return {"since": since, "until": since + timedelta(hours=hours)}
