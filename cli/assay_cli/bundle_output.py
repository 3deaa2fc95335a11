"""Bundles, their figures and the processes that serve them, as lines of text."""

from collections.abc import Iterator, Sequence

from assay_store.bundles.comparison import CAVEAT, FIGURE_NAMES, Findings
from assay_store.bundles.lineup import Lineup
from assay_store.bundles.overview import Overview
from assay_store.bundles.processes import Process
from assay_store.bundles.shadow import ShadowFigures


def overview_lines(found: Overview) -> Iterator[str]:
    yield from lineup_lines(found.lineup, found.processes)
    if not found.bundles:
        yield "\nNo bundle is registered. Add one with `assay models register DIR`."
    for candidate in found.bundles:
        bundle, compared = candidate.bundle, candidate.comparison
        yield f"\n{bundle.model}, registered {bundle.at:%Y-%m-%d %H:%M} UTC by {bundle.who}"
        if compared:
            news = compared.findings.statement if compared.findings else compared.error
            yield f"  Against {compared.against}: {news or compared.state}"
        yield from map(_shadow_line, candidate.shadow)


def lineup_lines(lineup: Lineup, running: Sequence[Process]) -> Iterator[str]:
    yield f"Promoted: {lineup.live or 'none, so each process serves what it was started with'}"
    yield f"In shadow: {lineup.shadow or 'none'}"
    if not running:
        yield "No server or stream worker is running on this database."
    for process in running:
        status = process.status
        pending = "" if status.has_followed(lineup) else ", and has not followed yet"
        yield f"{process.name} serves {status.serving} on {status.device}{pending}"
        yield from (f"  {name} does not load: {cause}" for name, cause in status.failures.items())


def findings_lines(found: Findings) -> Iterator[str]:
    yield f"{'':24}{'live':>8}{'candidate':>11}  difference (95% interval)"
    for name, figure in found.figures.items():
        gap = figure.difference
        shown = f"{gap.value:+.3f} ({gap.low:+.3f} to {gap.high:+.3f})" if gap else "-"
        yield f"{FIGURE_NAMES[name]:24}{_of(figure.live):>8}{_of(figure.candidate):>11}  {shown}"
    yield f"\n{found.statement}\n{CAVEAT}"


def _shadow_line(found: ShadowFigures) -> str:
    return (
        f"  In the shadow of {found.against}: {found.items:,} items ({found.dropped:,} dropped, "
        f"{found.failed:,} failed), same label {_of(found.agreement, '.1%')}, flag rate "
        f"{_of(found.flag_rate, '.2%')} against {_of(found.live_flag_rate, '.2%')} live, mean "
        f"score difference {_of(found.mean_difference, '+.3f')}"
    )


def _of(value: float | None, shape: str = ".3f") -> str:
    return "-" if value is None else format(value, shape)
