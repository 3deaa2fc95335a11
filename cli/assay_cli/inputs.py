"""The items that a command is given, in files or on its command line."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import typer

from assay import Item
from assay.errors import InputError
from assay.formats.decoding import encode
from assay.formats.events import Notice, Post
from assay.formats.files import STANDARD_INPUT, Rejected, read_messages
from assay.formats.layout import Layout
from assay.formats.messages import read_events
from assay.limits import PART_BYTES
from assay_cli.terminal import report

# Messages with their places, not yet decoded, and the reports of what could not be read at all.
type Part = list[tuple[str, bytes] | str]


class Tally(NamedTuple):
    """What became of a part's messages."""

    items: int
    problems: list[str]
    skipped: Counter[str]


def decoded(part: Part) -> tuple[list[Item], Tally]:
    items, problems = [], []
    skipped: Counter[str] = Counter()
    for entry in part:
        if isinstance(entry, str):
            problems.append(entry)
            continue
        try:
            events = read_events(entry[1])
        except InputError as error:
            problems.append(str(Rejected(entry[0], error)))
            continue
        for event in events:
            if isinstance(event, Post):
                items.append(event.item)
            else:
                skipped[event.kind if isinstance(event, Notice) else "deletion"] += 1
    return items, Tally(len(items), problems, skipped)


class Inputs:
    """What cannot be read is reported a part at a time."""

    def __init__(
        self, files: Sequence[Path] | None, texts: Sequence[str] | None, layout: Layout
    ) -> None:
        if not files and not texts and sys.stdin.isatty():
            raise typer.BadParameter('give a file, or --text "..."')
        self._paths = files or ([] if texts else [STANDARD_INPUT])
        self._texts, self._layout = texts or (), layout
        self._items = self._rejected = 0
        self._skipped: Counter[str] = Counter()

    def __iter__(self) -> Iterator[Item]:
        for items, tally in map(decoded, self.parts()):
            self.count(tally)
            yield from items

    def parts(self, most_bytes: int = PART_BYTES) -> Iterator[Part]:
        """For a caller that has them `decoded` elsewhere, and then calls `count`."""
        part: Part = [("--text", encode(Item(text=text))) for text in self._texts]
        size = 0
        for path in self._paths:
            for entry in read_messages(path, self._layout):
                if isinstance(entry, Rejected):
                    part.append(problem := str(entry))
                    size += len(problem)
                else:
                    part.append(entry)
                    size += len(entry[0]) + len(entry[1])
                if size >= most_bytes:
                    yield part
                    part, size = [], 0
        if part:
            yield part

    def count(self, tally: Tally) -> None:
        for problem in tally.problems:
            report(problem)
        self._items += tally.items
        self._rejected += len(tally.problems)
        self._skipped += tally.skipped

    def finish(self) -> None:
        """Exit, with a status of 1 if any could not be read."""
        if self._skipped:
            counts = ", ".join(f"{kind} {count:,}" for kind, count in self._skipped.most_common())
            report(f"Skipped, with nothing to score: {counts}.")
        if not self._items and not self._rejected:
            report("The input holds no items.")
        raise typer.Exit(1 if self._rejected else 0)
