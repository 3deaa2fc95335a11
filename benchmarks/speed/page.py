"""Turns saved results into Markdown, and puts it between the markers of docs/speed.md."""

import math
import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from assay_export.card import table
from benchmarks.speed.results import Section, figure

_STREAMS = (6_000, 100_000)
# The share of its measured rate that a machine is planned to carry.
_LOAD = 0.7
_INTERFACES = {"command": "`assay score`", "http": "HTTP, one post a request", "kafka": "Kafka"}


class Saved(Struct, frozen=True):
    """A section's result on one workload. `where` names the machine, the commit and the day."""

    name: str
    workload: str
    where: str
    cores: int
    section: Section


def blocks(results: Sequence[Saved]) -> dict[str, str]:
    """Markdown by the name of its marker."""
    parts: dict[str, list[str]] = {}
    for saved in results:
        parts.setdefault(saved.name, []).append(f"**{saved.workload}**\n\n{saved.section.text}")
    found = {name: "\n\n".join(texts) for name, texts in parts.items()}
    if any(saved.section.rate for saved in results):
        found["sizing"] = _sizing(results)
    return found | {"targets": _targets(results)}


def filled(page: str, texts: Mapping[str, str]) -> str:
    """A marker with no text keeps what it has."""

    def block(match: re.Match[str]) -> str:
        name = match[1]
        return f"<!-- {name} -->\n{texts[name]}\n<!-- end -->" if name in texts else match[0]

    return re.sub(r"<!-- (?!end )(\w+) -->.*?<!-- end -->", block, page, flags=re.DOTALL)


def machines_for(posts_a_second: int, rate: float) -> int:
    return math.ceil(posts_a_second / (_LOAD * rate))


def _targets(results: Sequence[Saved]) -> str:
    rows = [
        [
            target.subject,
            saved.workload,
            target.wanted,
            target.found,
            "yes" if target.met else "**no**",
        ]
        for saved in results
        for target in saved.section.targets
    ]
    places: dict[str, dict[str, None]] = {}
    for saved in (one for one in results if one.section.ran):
        places.setdefault(saved.where, {})[saved.name] = None
    notes = [f"Measured on {where}: {', '.join(names)}." for where, names in places.items()]
    return "\n\n".join([table(["", "Workload", "Target", "Found", "Met"], rows), *notes])


def _sizing(results: Sequence[Saved]) -> str:
    rows = [
        [
            _INTERFACES[saved.name],
            saved.workload,
            figure(rate),
            *(saved.cores * machines_for(stream, rate) for stream in _STREAMS),
        ]
        for saved in results
        if saved.name in _INTERFACES and (rate := saved.section.rate)
    ]
    needs = [f"Cores for {stream:,}/s" for stream in _STREAMS]
    return table(["Through", "Workload", "Measured posts/s", *needs], rows)
