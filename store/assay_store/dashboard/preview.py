"""What another threshold would have done over a period."""

import time
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from assay.item import Kind
from assay_store.dashboard import counts, outcomes
from assay_store.dashboard.counts import BUCKETS, Histogram
from assay_store.dashboard.periods import DAY, Period, PeriodName
from assay_store.database import Database


class Effect(Struct, frozen=True, kw_only=True):
    """`flags_a_day` counts items, and the last four count cases. `unknown_a_day` are the flags
    below the model's own threshold: no moderator has seen those, so their outcome is not known."""

    threshold: float
    flags_a_day: float
    unknown_a_day: float
    confirmed_kept: int
    confirmed_lost: int
    rejected_kept: int
    rejected_lost: int


class Preview(Struct, frozen=True, kw_only=True):
    """For one model and kind. `models` are those to choose from, and `days` what the rates rest
    on. `effects` has every hundredth from 0.01 to 0.99, and `today` the model's own threshold."""

    model: str
    models: list[str]
    kind: Kind
    items: int
    days: float
    today: Effect
    effects: list[Effect]

    def at(self, threshold: float) -> Effect:
        return min(self.effects, key=lambda effect: abs(effect.threshold - threshold))


def preview(
    database: Database,
    name: PeriodName,
    kind: Kind,
    model: str | None = None,
    now: float | None = None,
) -> Preview | None:
    """By default, of the model that has lately scored most. None if it scored nothing."""
    period = Period.named(name, time.time() if now is None else now)
    with database.reading() as connection:
        counted = [row for row in counts.within(connection, period) if row.kind == kind]
        ranked = sorted(counted, key=lambda row: (row.start, int(row.counts.sum())), reverse=True)
        models = list(dict.fromkeys(row.model for row in ranked))
        chosen = model or next(iter(models), "")
        if not (own := [row for row in counted if row.model == chosen]):
            return None
        decided = outcomes.by_score(connection, period, counted, chosen, kind)
    days = max(period.now - min(row.first_hour for row in counted), 0) / DAY
    items = sum(int(row.counts.sum()) for row in own)
    # Less than a day counts as one: a file that was scored in a minute is no rate.
    # The model may have served part of the period, so its shares are applied to all the traffic.
    weight = sum(int(row.counts.sum()) for row in counted) / items / max(days, 1)
    today, effects = _effects(own, decided, weight)
    return Preview(
        model=chosen, models=models, kind=kind, items=items, days=days, today=today, effects=effects
    )


def _effects(
    own: Sequence[Histogram], decided: Counter[tuple[int, bool]], weight: float
) -> tuple[Effect, list[Effect]]:
    whole = own[0]._replace(counts=sum((row.counts for row in own), counts.no_counts()))
    flagged, scores = whole.of("flagged"), whole.scores
    unflagged = scores - flagged[:BUCKETS]
    confirmed, rejected = ([decided[b, is_so] for b in range(BUCKETS)] for is_so in (True, False))

    def effect(threshold: float, first: int, added: int) -> Effect:
        # Copies of a ruling, in the last column, are flagged at any threshold.
        return Effect(
            threshold=threshold,
            flags_a_day=(int(flagged[first:].sum()) + added) * weight,
            unknown_a_day=added * weight,
            confirmed_kept=sum(confirmed[first:]),
            confirmed_lost=sum(confirmed[:first]),
            rejected_kept=sum(rejected[first:]),
            rejected_lost=sum(rejected[:first]),
        )

    others = [effect(b / BUCKETS, b, int(unflagged[b:].sum())) for b in range(1, BUCKETS)]
    return effect(whole.threshold, 0, 0), others
