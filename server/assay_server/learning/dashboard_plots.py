"""The plots of the dashboard."""

from collections.abc import Callable, Sequence
from functools import partial

from assay.item import KINDS, Kind
from assay_server.learning import numbers
from assay_server.learning.plots import Plot, Series
from assay_store.dashboard.backlog import Age, Backlog
from assay_store.dashboard.counts import BUCKETS
from assay_store.dashboard.drift import FEWEST_ITEMS
from assay_store.dashboard.periods import DAY, HOUR
from assay_store.dashboard.preview import Effect, Preview
from assay_store.dashboard.trends import Step, Trends

_COUNTS = numbers.count, numbers.short_count
_SHARES = numbers.percent, numbers.short_percent
_SCORES = numbers.decimal, numbers.plain


def of_trends(trends: Trends) -> list[Plot]:
    steps = trends.steps
    unit = {HOUR: "hour", DAY: "day"}.get(trends.step_seconds, "week")
    places = [
        f"{s.start:%H:%M}" if unit == "hour" else f"{s.start.day} {s.start:%b}" for s in steps
    ]
    heading = "Week from" if unit == "week" else unit.capitalize()

    def series(name: str, value: Callable[[Step], float | None]) -> list[Series]:
        return [Series(name, [value(step) for step in steps])]

    def column(name: str, value: Callable[[Step], int]) -> tuple[str, Sequence[str]]:
        return name, [numbers.count(value(step)) for step in steps]

    def by_kind(value: Callable[[Kind, Step], float | None]) -> list[Series]:
        both = [series(f"{kind.capitalize()}s", partial(value, kind))[0] for kind in KINDS]
        return [one for one in both if any(v is not None for v in one.values)]

    return [
        Plot(
            "Volume",
            f"Items scored each {unit}.",
            *("bars", heading, places),
            series("Scored", lambda step: step.activity.scored if trends.total.scored else None),
            *_COUNTS,
        ),
        Plot(
            "Flag rate",
            "The share of them that was flagged.",
            *("lines", heading, places),
            series("Flag rate", lambda step: step.activity.flag_rate),
            *_SHARES,
            least_top=0.01,
            more=[column("Flagged", lambda step: step.activity.flagged)],
        ),
        Plot(
            "Backlog",
            f"Open and escalated cases at the end of each {unit}.",
            *("lines", heading, places),
            series("Waiting", lambda step: step.waiting),
            *_COUNTS,
            more=[("Oldest", [numbers.duration(step.oldest_seconds) for step in steps])],
        ),
        _ages(trends.backlog),
        Plot(
            "Flags confirmed",
            f"Of the flagged cases decided each {unit}, those that were misinformation.",
            *("lines", heading, places),
            series("Share", lambda step: step.activity.confirmed_share),
            *_SHARES,
            least_top=1,
            more=[
                column("Confirmed", lambda step: step.activity.confirmed),
                column("Decided", lambda step: step.activity.decided),
            ],
        ),
        Plot(
            "Mean score",
            "It moves with the traffic, and with a change of model.",
            *("lines", heading, places),
            by_kind(lambda kind, step: step.activity.mean_score[kind]),
            *_SCORES,
            least_top=0.1,
            has_legend=True,
            more=[("Models", [", ".join(step.activity.models) for step in steps])],
        ),
        Plot(
            "Score drift",
            f"How far each {unit}'s scores are from the same model's earlier ones in this period "
            f"(population stability index). Under 0.1 is steady, and over 0.25 is worth a look. "
            f"It takes {FEWEST_ITEMS} items on each side.",
            *("lines", heading, places),
            by_kind(lambda kind, step: step.drift[kind]),
            *_SCORES,
            least_top=0.4,
            has_legend=True,
        ),
    ]


def of_preview(preview: Preview, chosen: Effect) -> Plot:
    effects = preview.effects
    marks = {"today": preview.today.threshold}
    if chosen is not preview.today:
        marks["preview"] = chosen.threshold
    columns: dict[str, list[float]] = {
        "Outcome unknown": [effect.unknown_a_day for effect in effects],
        "Confirmed lost": [effect.confirmed_lost for effect in effects],
        "Rejected lost": [effect.rejected_lost for effect in effects],
    }
    # The lowest thresholds flag nearly everything, which would flatten the rest of the line.
    first = max(0, min(9, round(min(marks.values()) * BUCKETS) - 2))
    return Plot(
        "Flags a day, by threshold",
        "Left of today's threshold, no one knows how many of the added flags would be right.",
        *("lines", "Threshold", [f"{effect.threshold:.2f}" for effect in effects[first:]]),
        [Series("Flags a day", [effect.flags_a_day for effect in effects[first:]])],
        *_COUNTS,
        marks=[(name, threshold * BUCKETS - 1 - first) for name, threshold in marks.items()],
        more=[(name, list(map(numbers.count, own[first:]))) for name, own in columns.items()],
    )


def _ages(backlog: Backlog) -> Plot:
    return Plot(
        "Age of the backlog",
        "How long the cases that wait now have waited.",
        *("bars", "Age", [_age_name(age) for age in backlog.ages]),
        [Series("Cases", [age.cases if backlog.waiting else None for age in backlog.ages])],
        *_COUNTS,
    )


def _age_name(age: Age) -> str:
    if age.most is None:
        return f"{age.least // DAY} d +"
    size, unit = (HOUR, "h") if age.least < DAY else (DAY, "d")
    return f"{age.least // size}\u2013{age.most // size} {unit}"
