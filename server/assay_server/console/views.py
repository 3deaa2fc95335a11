"""The list that a moderator is working through. It travels in each page's address."""

import re
from collections.abc import Mapping
from typing import NamedTuple, Self
from urllib.parse import urlencode

from assay_server.routing import from_fields
from assay_store.records import Case, Filter

TABS: dict[str, dict[str, str]] = {
    "flags": {"state": "open", "lane": "flags"},
    "reports": {"state": "open", "lane": "reports"},
    "escalated": {"state": "escalated"},
    "disputed": {"state": "disputed"},
    "decided": {"state": "decided"},
}
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class View(NamedTuple):
    """`fields` are those of `wanted`, as a form spells them."""

    fields: dict[str, str]
    wanted: Filter

    @classmethod
    def of(cls, query: Mapping[str, str]) -> Self:
        given = {name: query.get(name, "").strip() for name in Filter.__struct_fields__}
        fields = {name: value for name, value in given.items() if value}
        days = {
            name: f"{fields[name]}T00:00:00Z"
            for name in ("since", "until")
            if _DAY.fullmatch(given[name])
        }
        return cls(fields, from_fields(fields | days, Filter))

    @classmethod
    def around(cls, case: Case) -> Self:
        """For a case that was reached by a bare link."""
        return cls.of(TABS[case.state if case.state in ("escalated", "disputed") else case.lane])

    @property
    def is_search(self) -> bool:
        return bool(self.wanted.q or self.wanted.author)

    @property
    def tab(self) -> str | None:
        within = (name for name, own in TABS.items() if own.items() <= self.fields.items())
        return None if self.is_search else next(within, None)

    @property
    def narrowing(self) -> list[str]:
        """The fields that are neither the tab's nor the search's."""
        return [name for name in self.fields if name not in (*TABS.get(self.tab or "", ()), "q")]

    @property
    def has_next(self) -> bool:
        """A decision leaves a case among the decided, so taking the next would never move on."""
        return self.wanted.state not in ("decided", "erased") and (
            self.wanted.state is not None or self.wanted.outcome is None
        )

    def at(self, path: str, **more: object) -> str:
        query = self.fields | {name: value for name, value in more.items() if value is not None}
        return f"{path}?{urlencode(query, errors='replace')}" if query else path

    def for_api(self, path: str) -> str:
        moments = {name: getattr(self.wanted, name) for name in ("since", "until")}
        return self.at(path, **{name: at.isoformat() for name, at in moments.items() if at})
