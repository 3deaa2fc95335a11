"""Numbers as the pages write them. One that is not known is a dash."""

from assay_store.dashboard.periods import DAY, HOUR

UNKNOWN = "\u2013"


def count(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return f"{value:,.0f}" if value >= 10 or value == int(value) else f"{value:.1f}"


def short_count(value: float | None) -> str:
    for size, suffix in (1e9, "B"), (1e6, "M"), (1e3, "k"):
        if value and value >= size:
            return f"{value / size:.3g}{suffix}"
    return plain(value)


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share:.{2 if 0 < share < 0.01 else 1}%}"


def short_percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{100 * share:.3g}%"


def decimal(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:.3f}"


def signed(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:+z.3f}".replace("-", "\u2212")


def plain(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:.3g}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds < HOUR:
        return f"{seconds // 60:.0f} min"
    return f"{seconds // HOUR:.0f} h" if seconds < 2 * DAY else f"{seconds // DAY:,.0f} days"
