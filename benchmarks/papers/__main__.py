"""Runs every experiment, and writes docs/papers.md. Run it again to resume."""

import argparse
import os
import sys
from pathlib import Path
from string import Template

from assay import AssayError
from assay_cli.terminal import show_progress
from benchmarks.papers import single_splits, weighted_voting
from benchmarks.papers.runs import Runner
from benchmarks.papers.tables import standings

_SECTIONS = (
    single_splits.soft_three_level,
    single_splits.legitimacy,
    single_splits.bert_ensemble,
    weighted_voting.section,
    single_splits.gated_large,
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="make papers", description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("build", "papers"), help="saved runs")
    parser.add_argument("--out", type=Path, default=Path("docs", "papers.md"))
    options = parser.parse_args()
    os.environ.setdefault("ASSAY_DATA", "../shared/data")
    try:
        with show_progress() as progress:
            sections = [section(Runner(options.work, progress)) for section in _SECTIONS]
    except AssayError as error:
        sys.exit(f"error: {error}")
    parts = {name: text for section in sections for name, text in section.parts.items()}
    pairs = {name: pair for section in sections for name, pair in section.pairs.items()}
    page = Template(Path(__file__).with_name("page.md").read_text(encoding="utf-8"))
    options.out.write_text(page.substitute(parts, standings=standings(pairs)), encoding="utf-8")
    print(f"Wrote {options.out}.")


if __name__ == "__main__":
    main()
