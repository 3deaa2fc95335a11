"""A candidate bundle scores what the live one has scored, and only sums are kept of that."""

import logging
import threading
from collections import Counter, deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sql
from msgspec import Struct

from assay import Item, Scorer, Verdict
from assay.evidence import is_ruled
from assay.limits import BATCH_CHARS, BATCH_ITEMS
from assay_store.bundles import pacing
from assay_store.bundles.tables import shadow_sums
from assay_store.chores import cause_of
from assay_store.database import Database, upsert

log = logging.getLogger(__name__)


class ShadowFigures(Struct, frozen=True, kw_only=True):
    """Of the items that both scored. A difference is the candidate's score less the live one's.
    `dropped` arrived while the candidate was behind, and on `failed` it raised an error."""

    against: str
    items: int
    dropped: int
    failed: int
    agreement: float | None
    live_flag_rate: float | None
    flag_rate: float | None
    only_live_flags: int
    only_candidate_flags: int
    mean_difference: float | None
    mean_absolute_difference: float | None


class _Seen(NamedTuple):
    live: Scorer
    item: Item
    verdict: Verdict


class Shadow:
    def __init__(self, database: Database, closing: threading.Event) -> None:
        # Its registered name, and its scorer.
        self.candidate: tuple[str, Scorer] | None = None
        self._database, self._closing = database, closing
        self._waiting: deque[_Seen] = deque()
        self._waiting_chars = 0
        self._sums: dict[tuple[str, str], Counter[str]] = {}
        self._has_failed: set[str] = set()
        self._lock = threading.Lock()

    def offer(self, live: Scorer, items: Sequence[Item], verdicts: Sequence[Verdict]) -> None:
        """Never waits. What there is no room for is dropped."""
        if (candidate := self.candidate) is None:
            return
        with self._lock:
            taken = 0
            for item, verdict in zip(items, verdicts, strict=True):
                if len(self._waiting) >= BATCH_ITEMS or self._waiting_chars >= BATCH_CHARS:
                    break
                self._waiting.append(_Seen(live, item, verdict))
                self._waiting_chars += item.size
                taken += 1
        if taken < len(items):
            self._add((candidate[0], live.model), {"dropped": len(items) - taken})

    def work(self) -> None:
        while not self._closing.is_set() and (step := self._take()):
            # A ruling decides those labels for both.
            open_to_both = [seen for seen in step if not is_ruled(seen.verdict)]
            if (candidate := self.candidate) and open_to_both:
                self._score(*candidate, open_to_both)

    def save(self) -> None:
        with self._lock:
            pending, self._sums = self._sums, {}
        try:
            if pending:
                with self._database.writing() as connection:
                    for pair, sums in pending.items():
                        _save(connection, *pair, sums)
        except Exception:
            for pair, sums in pending.items():
                self._add(pair, sums)
            raise

    def _take(self) -> list[_Seen]:
        """Items that one live scorer judged."""
        step: list[_Seen] = []
        with self._lock:
            while self._waiting and len(step) < pacing.STEP_ITEMS:
                if step and self._waiting[0].live is not step[0].live:
                    break
                step.append(self._waiting.popleft())
                self._waiting_chars -= step[-1].item.size
        return step

    def _score(self, model: str, scorer: Scorer, step: Sequence[_Seen]) -> None:
        live, items = step[0].live, [seen.item for seen in step]
        try:
            own = pacing.score_and_rest(scorer.with_evidence(live.evidence), items, self._closing)
        except Exception as error:
            if model not in self._has_failed:
                self._has_failed.add(model)
                log.error("In shadow, %s failed on some items: %s.", model, cause_of(error))
            self._add((model, live.model), {"failed": len(step)})
            return
        for seen, verdict in zip(step, own, strict=True):
            self._add((model, live.model), _terms(seen.verdict, verdict))

    def _add(self, pair: tuple[str, str], terms: dict[str, Any]) -> None:
        with self._lock:
            self._sums.setdefault(pair, Counter()).update(terms)


def figures(connection: sql.Connection, model: str) -> list[ShadowFigures]:
    """For each live model that it has run beside."""
    query = sql.select(shadow_sums).where(shadow_sums.c.model == model)
    rows = connection.execute(query.order_by(shadow_sums.c.against))
    return [_figures(row.against, Counter(msgspec.json.decode(row.sums))) for row in rows]


def _terms(live: Verdict, own: Verdict) -> dict[str, Any]:
    terms: dict[str, Any] = {
        "items": 1,
        "same": int(live.label == own.label),
        "live_flags": int(live.label == "flagged"),
        "flags": int(own.label == "flagged"),
        "both_flag": int(live.label == own.label == "flagged"),
    }
    if live.score is not None and own.score is not None:
        gap = own.score - live.score
        terms |= {"scored": 1, "gap": gap, "absolute_gap": abs(gap)}
    return terms


def _save(connection: sql.Connection, model: str, against: str, sums: Counter[str]) -> None:
    same = shadow_sums.c.model == model, shadow_sums.c.against == against
    stored = connection.scalar(sql.select(shadow_sums.c.sums).where(*same))
    total = Counter(msgspec.json.decode(stored or "{}"))
    # Adding two counters would drop a negative sum.
    total.update(sums)
    row = {"model": model, "against": against, "sums": msgspec.json.encode(total).decode()}
    upsert(connection, shadow_sums, [row])


def _figures(against: str, sums: Counter[str]) -> ShadowFigures:
    def mean(name: str, over: str = "items") -> float | None:
        return sums[name] / sums[over] if sums[over] else None

    return ShadowFigures(
        against=against,
        items=sums["items"],
        dropped=sums["dropped"],
        failed=sums["failed"],
        agreement=mean("same"),
        live_flag_rate=mean("live_flags"),
        flag_rate=mean("flags"),
        only_live_flags=sums["live_flags"] - sums["both_flag"],
        only_candidate_flags=sums["flags"] - sums["both_flag"],
        mean_difference=mean("gap", "scored"),
        mean_absolute_difference=mean("absolute_gap", "scored"),
    )
