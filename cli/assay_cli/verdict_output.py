"""Verdicts as a table, JSON Lines or CSV."""

import csv
import io
from collections.abc import Callable, Sequence
from typing import Literal, TextIO, TypeAlias

import msgspec

from assay import Item, Verdict
from assay.spreadsheets import inert
from assay_cli.terminal import printable

OutputFormat: TypeAlias = Literal["table", "jsonl", "csv"]
Writer: TypeAlias = Callable[[Sequence[Item], Sequence[Verdict]], None]

_EXCERPT_CHARS = 60


def _jsonl(out: TextIO, experts: Sequence[str]) -> Writer:
    encoder = msgspec.json.Encoder()

    def write(items: Sequence[Item], verdicts: Sequence[Verdict]) -> None:
        out.buffer.write(encoder.encode_lines(verdicts))

    return write


def _csv(out: TextIO, experts: Sequence[str]) -> Writer:
    if isinstance(out, io.TextIOWrapper):
        out.reconfigure(encoding="utf-8", newline="")
    table = csv.writer(out)
    table.writerow(["id", "label", "score", "model", *experts, "reasons"])

    def write(items: Sequence[Item], verdicts: Sequence[Verdict]) -> None:
        for item, verdict in zip(items, verdicts, strict=True):
            table.writerow(
                [
                    inert(verdict.id or ""),
                    *(verdict.label, verdict.score, verdict.model, *verdict.experts.values()),
                    " ".join(_reasons(item, verdict)),
                ]
            )

    return write


def _table(out: TextIO, experts: Sequence[str]) -> Writer:
    if isinstance(out, io.TextIOWrapper):
        out.reconfigure(errors="replace")
    row = "{:9}  {:5}  {:19}  {}\n".format
    out.write(row("label", "score", "id", "text"))

    def write(items: Sequence[Item], verdicts: Sequence[Verdict]) -> None:
        for item, verdict in zip(items, verdicts, strict=True):
            score = "-" if verdict.score is None else f"{verdict.score:.2f}"
            out.write(
                row(verdict.label, score, _excerpt(verdict.id or "-"), _excerpt(item.wording))
            )
            out.writelines(f"    {reason}\n" for reason in _reasons(item, verdict))

    return write


def _reasons(item: Item, verdict: Verdict) -> list[str]:
    """A post's reason quotes its words. An article's gives numbers, so the passages follow it."""
    lines = []
    for reason in verdict.reasons:
        lines.append(printable(reason.message))
        if item.inferred_kind == "article":
            lines += [f'"{_excerpt(item.text[start:end])}"' for start, end in reason.spans]
    return lines


def _excerpt(text: str) -> str:
    line = printable(" ".join(text[: 4 * _EXCERPT_CHARS].split()))
    return line if len(line) <= _EXCERPT_CHARS else f"{line[: _EXCERPT_CHARS - 3]}..."


WRITERS: dict[OutputFormat, Callable[[TextIO, Sequence[str]], Writer]] = {
    "table": _table,
    "jsonl": _jsonl,
    "csv": _csv,
}
