"""Times Assay and its peers, prints the figures, and writes them into docs/speed.md."""

import argparse
import logging
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path

import msgspec

from assay import AssayError
from assay.machine import usable_cores
from benchmarks.speed import page, workloads
from benchmarks.speed.results import Run
from benchmarks.speed.sections import SECTIONS

log = logging.getLogger("benchmarks")

_TRIAL_SCALE = 0.02


def main() -> None:
    options = _options()
    os.environ.setdefault("ASSAY_DATA", "../shared/data")
    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    try:
        loads = {
            name: workloads.workload(name, options.cache, "dev" if options.trial else "test")
            for name in options.workload or workloads.NAMES
        }
    except AssayError as error:
        sys.exit(f"error: {error}")
    if options.prepare:
        for load in loads.values():
            with _run(trial=options.trial) as run:
                import_module("benchmarks.speed.preparation").prepare(run, load)
        return
    folder = options.cache / ("trials" if options.trial else "results")
    folder.mkdir(parents=True, exist_ok=True)
    results, failed = [], []
    for name in options.sections or SECTIONS:
        for load in (loads[one] for one in SECTIONS[name].workloads if one in loads):
            try:
                results.append(saved := _measure(name, load, trial=options.trial))
            except Exception:
                log.exception("%s failed on %s. The other sections go on.", name, load.name)
                failed.append(f"{name} on {load.name}")
                continue
            if saved.section.ran:
                (folder / f"{name}-{load.name}.json").write_bytes(msgspec.json.encode(saved))
            print(f"## {name}\n\n{page.blocks([saved])[name]}\n", flush=True)
            if not options.trial:
                text = page.filled(options.page.read_text("utf-8"), page.blocks(_saved(folder)))
                options.page.write_text(text, "utf-8")
    print(f"## targets\n\n{page.blocks(results)['targets']}")
    if failed:
        sys.exit(f"error: no figures for {', '.join(failed)}")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("sections", nargs="*", choices=SECTIONS, help="all, if none is named")
    parser.add_argument("--workload", action="append", choices=workloads.NAMES)
    parser.add_argument("--cache", type=Path, default=Path("build"), help="for all that is kept")
    parser.add_argument("--page", type=Path, default=Path("docs", "speed.md"))
    parser.add_argument("--prepare", action="store_true", help="fill the cache, and time nothing")
    parser.add_argument(
        "--trial", action="store_true", help="one tiny round on dev rows; the page is left alone"
    )
    return parser.parse_args()


@contextmanager
def _run(*, trial: bool) -> Iterator[Run]:
    with tempfile.TemporaryDirectory(prefix="assay-bench-") as scratch:
        full = Run(Path(scratch), usable_cores())
        yield replace(full, rounds=1, scale=_TRIAL_SCALE) if trial else full


def _measure(name: str, load: workloads.Workload, *, trial: bool) -> page.Saved:
    started, load = time.perf_counter(), replace(load, kind=SECTIONS[name].kind)
    with _run(trial=trial) as run:
        section = import_module(SECTIONS[name].module).measure(run, load)
    log.info("%s on %s took %.0f s.", name, load.name, time.perf_counter() - started)
    return page.Saved(name, load.title, _where(run.cores), run.cores, section)


def _saved(folder: Path) -> list[page.Saved]:
    paths = (folder / f"{name}-{load}.json" for name in SECTIONS for load in workloads.NAMES)
    return [msgspec.json.decode(p.read_bytes(), type=page.Saved) for p in paths if p.exists()]


def _where(cores: int) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    git = ["git", "rev-parse", "--short", "HEAD"]
    commit = subprocess.run(git, capture_output=True, text=True, check=False).stdout.strip()
    machine = f"{cores} cores ({model[1] if model else 'unnamed'})"
    return f"{machine}, {datetime.now(UTC):%Y-%m-%d}" + (f", at commit {commit}" if commit else "")


if __name__ == "__main__":
    main()
