"""What is scored: a bundle, the rows that it learned from, and rows that it has not seen."""

import logging
import os
import random
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np

from assay import Item, Scorer
from assay.bundle import DEFAULT_BUNDLE, MANIFEST_FILE, read_manifest
from assay.item import Kind
from assay_training.checkpoints import digest
from assay_training.data import Example, Split, labels_of, read_labelled
from assay_training.recipe import Recipe
from assay_training.recipe_files import load_recipe
from assay_training.rows import read_rows
from assay_training.sources import Sources, find_files
from assay_training.splits import make_splits
from benchmarks.speed.distinct import laps, routes_in
from benchmarks.speed.processes import ASSAY

log = logging.getLogger(__name__)

NAMES = ("constraint", "default")
# Every set whose rows have authors and a `test` split, and every such set of articles.
_WITH_AUTHORS = ("posts/antivax", "posts/monkeypox", "posts/pheme")
_ARTICLES = ("articles/fake_only", "articles/horne", "articles/politifact", "articles/recovery")
_CONSTRAINT = ("posts/constraint_train", "posts/constraint_val", "posts/constraint_test")
_DECODER = msgspec.json.Decoder(Item)


@dataclass(frozen=True)
class Workload:
    """`cache` keeps what is trained or derived. `split` is `dev` while anything is being tuned."""

    name: str
    bundle: Path
    cache: Path
    split: Split = "test"
    kind: Kind = "post"

    @property
    def title(self) -> str:
        if self.name == "constraint":
            return "`gated` on Constraint"
        return "The default on " + ("articles" if self.kind == "article" else "posts with authors")

    @cached_property
    def rows(self) -> list[Example]:
        """The real rows, shuffled. Accuracy is measured on these."""
        return self.rows_of(self.split)

    def rows_of(self, split: Split) -> list[Example]:
        names = _ARTICLES if self.kind == "article" else _WITH_AUTHORS
        files = read_labelled(_files(_CONSTRAINT if self.name == "constraint" else names))
        rows = [r for r in chain(*files.values()) if r.split == split and r.fake is not None]
        random.Random(0).shuffle(rows)
        return rows

    def accuracy(self, scores: Sequence[float | None]) -> float:
        """Of a score for each of `rows`. An unscored row counts as called real."""
        called_fake = np.array([score or 0 for score in scores]) >= 0.5
        return float(np.mean(called_fake == labels_of(self.rows)))

    def real_file(self, folder: Path, count: int | None = None) -> Path:
        """The items of `rows`, or the first of them, in a file of that folder."""
        path = folder / f"{self.name}-{self.kind}-real-{count}.jsonl"
        path.write_bytes(msgspec.json.Encoder().encode_lines(row.item for row in self.rows[:count]))
        return path

    @property
    def recipe(self) -> Recipe:
        return load_recipe("gated" if self.name == "constraint" else "default")

    @property
    def sources(self) -> Sources:
        if self.name != "constraint":
            return self.recipe.sources()
        train, val, test = _files(_CONSTRAINT)
        return Sources([train], [val], [test])

    def training_rows(self) -> list[Example]:
        """Those of this kind that the bundle learned from."""
        recipe, rows = self.recipe, read_rows(self.sources)
        splits = make_splits(rows, 2, recipe.seed, recipe.languages, recipe.held_out)
        return [row for row in splits.train if row.item.inferred_kind == self.kind]

    def items(self, count: int, start: int = 0) -> list[Item]:
        """Distinct items for timing. Each has its position as its id, on every call."""
        return [_DECODER.decode(line) for line in self.lines(count, start)]

    def lines(self, count: int, start: int = 0) -> list[bytes]:
        """The same items as lines of JSON. The cache grows by whole laps as more are asked for."""
        path, lines = self._derived
        if (missing := start + count - len(lines)) > 0:
            log.info("Deriving %s distinct items for %s.", f"{missing:,}", self.name)
            earlier = [_DECODER.decode(line).text for line in lines]
            routes = routes_in(Scorer.load(self.bundle, "cpu"))
            derived = laps([row.item for row in self.rows], routes, earlier)
            while len(lines) < start + count:
                lines += [msgspec.json.encode(item) + b"\n" for item in next(derived)]
            path.parent.mkdir(parents=True, exist_ok=True)
            (draft := path.with_suffix(f".{os.getpid()}.draft")).write_bytes(b"".join(lines))
            draft.replace(path)
        return lines[start : start + count]

    def file(self, folder: Path, count: int, start: int = 0) -> Path:
        """The same lines, in a file of that folder."""
        path = folder / f"{self.name}-{self.kind}-{start}-{count}.jsonl"
        if not path.exists():
            path.write_bytes(b"".join(self.lines(count, start)))
        return path

    @cached_property
    def _derived(self) -> tuple[Path, list[bytes]]:
        key = digest(read_manifest(self.bundle).model, [row.item for row in self.rows])
        path = self.cache / "items" / f"{self.name}-{self.kind}-{key}.jsonl"
        return path, path.read_bytes().splitlines(keepends=True) if path.exists() else []


def workload(name: str, cache: Path, split: Split = "test") -> Workload:
    """Trains `gated`, unless the cache has it."""
    if name != "constraint":
        return Workload(name, DEFAULT_BUNDLE, cache, split)
    if not ((out := cache / "gated") / MANIFEST_FILE).exists():
        parts = zip(("data", "val", "test"), _files(_CONSTRAINT), strict=True)
        options = (f"--{role}={path}" for role, path in parts)
        subprocess.run([*ASSAY, "train", "gated", f"--out={out}", *options], check=True)
    return Workload(name, out, cache, split)


def _files(names: Iterable[str]) -> list[Path]:
    return find_files(f"{name}.jsonl.gz" for name in names)
