"""Whether the time of `assay score` grows in step with its input, while its memory stays flat."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import batched, chain, islice
from pathlib import Path

import msgspec

from assay import Item
from assay_export.card import table
from assay_training.checkpoints import digest
from benchmarks.speed.command import scored
from benchmarks.speed.contenders import Contender
from benchmarks.speed.distinct import laps
from benchmarks.speed.processes import Finished
from benchmarks.speed.results import Run, Section, Target, figure
from benchmarks.speed.workloads import Workload

POSTS = (100_000, 1_000_000)
_ARTICLE_WORDS = (1_000, 10_000, 100_000)
# In each file of articles, whatever their length.
_WORDS = 2_000_000
# What the largest input may take, over the smallest: time for each unit, and memory in all.
_SLACK = 1.25


def measure(run: Run, workload: Workload) -> Section:
    assay = Contender(None, workload.bundle, 0)
    start = scored(run, assay, workload.real_file(run.scratch, 1)).seconds
    by_count = {n: scored(run, assay, many_posts(workload, n)) for n in map(run.sized, POSTS)}
    words = run.sized(_WORDS, max(_ARTICLE_WORDS))
    files = _articles(run, workload, words)
    by_length = {length: scored(run, assay, path) for length, path in files}
    posts = _grown("Posts", "post", {n: (n, one) for n, one in by_count.items()}, start)
    lengths = {length: (words, one) for length, one in by_length.items()}
    articles = _grown("Words in each article", "word", lengths, start)
    return Section(f"{posts.text}\n\n{articles.text}", [*posts.targets, *articles.targets])


def many_posts(workload: Workload, count: int) -> Path:
    """Any order of words is taken: the sizes are compared only with each other."""
    originals = [row.item for row in workload.rows]
    path = workload.cache / "items" / f"growth-{digest(originals)}-{count}.jsonl"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        items = chain.from_iterable(laps(originals, lambda some: [None] * len(some)))
        with (draft := path.with_suffix(".draft")).open("wb") as file:
            file.writelines(msgspec.json.encode(item) + b"\n" for item in islice(items, count))
        draft.replace(path)
    return path


def _articles(run: Run, workload: Workload, total: int) -> Iterator[tuple[int, Path]]:
    """The same words each time, cut into articles of another length."""
    originals = [row.item for row in replace(workload, kind="article").rows]
    items = chain(originals, chain.from_iterable(laps(originals, lambda some: [None] * len(some))))
    words = list(islice((word for item in items for word in item.text.split()), total))
    for length in _ARTICLE_WORDS:
        cut = (
            Item(text=" ".join(part), kind="article")
            for part in batched(words, length, strict=True)
        )
        (path := run.scratch / f"{length}.jsonl").write_bytes(
            msgspec.json.Encoder().encode_lines(cut)
        )
        yield length, path


def _grown(
    title: str, unit: str, runs: Mapping[int, tuple[int, Finished]], start: float
) -> Section:
    """`runs` has, for each size, the units that were scored and how that went."""
    each = {size: 1e6 * (one.seconds - start) / units for size, (units, one) in runs.items()}
    memory = {size: one.memory_mb for size, (_, one) in runs.items()}
    rows = [
        [size, figure(one.seconds), figure(each[size]), figure(memory[size])]
        for size, (_, one) in runs.items()
    ]
    least, most = min(runs), max(runs)
    # Against the best of the smaller sizes, since what each item costs anyway flatters long ones.
    slower = each[most] / min(each[size] for size in runs if size < most)
    larger = memory[most] / memory[least]
    target = Target(
        f"{title}, {least:,} to {most:,}",
        f"at most {_SLACK}x the time a {unit}, and the memory",
        f"{slower:.2f}x and {larger:.2f}x",
        slower > 0 and max(slower, larger) <= _SLACK,
    )
    return Section(table([title, "Seconds", f"µs a {unit}", "Peak memory, MB"], rows), [target])
