"""Verdicts as a table, JSON Lines or CSV."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, TextIO

import msgspec

from assay import Item, Scorer, Verdict
from assay.spreadsheets import inert
from assay.verdict import FactCheck
from assay_cli.terminal import printable

OutputFormat = Literal["table", "jsonl", "csv"]

_EXCERPT_CHARS = 60
_CITED_COLUMNS = ("fact_check", "stance", "fact_check_url", "source", "source_rating", "evidence")


class Format(NamedTuple):
    """`encoding` is None for that of the terminal."""

    header: str
    lines: Callable[[Sequence[Item], Sequence[Verdict]], str]
    encoding: str | None = "utf-8"

    def start(self, out: TextIO) -> None:
        if isinstance(out, io.TextIOWrapper):
            out.reconfigure(encoding=self.encoding, errors="replace")
            if self.encoding:
                out.reconfigure(newline="")
        out.write(self.header)


def _jsonl(scorer: Scorer) -> Format:
    encoder = msgspec.json.Encoder()
    return Format("", lambda _, verdicts: encoder.encode_lines(verdicts).decode())


def _csv(scorer: Scorer) -> Format:
    cited = _CITED_COLUMNS if scorer.evidence else ()

    def row(item: Item, verdict: Verdict) -> Iterable[object]:
        """The cells that are not made `inert` hold numbers, or words of ours."""
        return (
            inert(verdict.id),
            verdict.label,
            verdict.score,
            *(map(inert, _cited(verdict)) if cited else ()),
            verdict.model,
            *verdict.experts.values(),
            inert(" ".join(_reasons(item, verdict))) if verdict.reasons else "",
        )

    header = ["id", "label", "score", *cited, "model", *scorer.ensemble.experts, "reasons"]
    return Format(_rows([header]), lambda *pairs: _rows(map(row, *pairs, strict=True)))


def _rows(rows: Iterable[Iterable[object]]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue()


def _table(scorer: Scorer) -> Format:
    row = "{:9}  {:5}  {:19}  {}\n".format

    def lines(item: Item, verdict: Verdict) -> str:
        score = "-" if verdict.score is None else f"{verdict.score:.2f}"
        first = row(verdict.label, score, excerpt(verdict.id or "-"), excerpt(item.wording))
        return first + "".join([f"    {reason}\n" for reason in _reasons(item, verdict)])

    header = row("label", "score", "id", "text")
    return Format(header, lambda *pairs: "".join(map(lines, *pairs, strict=True)), None)


def _reasons(item: Item, verdict: Verdict) -> list[str]:
    """A post's reason quotes its words. An article's gives numbers, so the passages follow it."""
    lines = []
    for reason in verdict.reasons:
        lines.append(printable(reason.message))
        if item.inferred_kind == "article":
            lines += [f'"{excerpt(item.text[start:end])}"' for start, end in reason.spans]
    return lines


def _cited(verdict: Verdict) -> list[str]:
    """For `_CITED_COLUMNS`. A related fact-check is only among the reasons."""
    from assay_store.imported.records import rating_of

    found = next((reason for reason in verdict.reasons if reason.type == "fact_check"), None)
    check = found.fact_check if found else None
    source = next((reason.source for reason in verdict.reasons if reason.source), None)
    cells = (
        *((check.rating, found.stance, check.url) if found and check else ("", "", "")),
        *((source.domain, rating_of(source)) if source else ("", "")),
        verdict.evidence,
    )
    return [printable(cell or "") for cell in cells]


def citation(check: FactCheck) -> str:
    parts = check.rating_text or check.rating, check.publisher, check.date, check.url
    return printable(", ".join(str(part) for part in parts if part))


def excerpt(text: str, most: int = _EXCERPT_CHARS) -> str:
    line = printable(" ".join(text[: 4 * most].split()))
    return line if len(line) <= most else f"{line[: most - 3]}..."


FORMATS: dict[OutputFormat, Callable[[Scorer], Format]] = {
    "table": _table,
    "jsonl": _jsonl,
    "csv": _csv,
}
