"""A bundle's model card."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from assay.bundle import ExpertSpec, Manifest


class Finding(NamedTuple):
    """Something that training chose or learned. It becomes a section of the card."""

    title: str
    text: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[object]] = ()

    def __str__(self) -> str:
        parts = f"## {self.title}", self.text, table(self.header, self.rows) if self.rows else ""
        return "\n\n".join(filter(None, parts))


def model_card(
    manifest: Manifest,
    notes: str,
    findings: Sequence[Finding],
    parity: Mapping[str, float],
    rows: int,
) -> str:
    figures = list(next(iter(manifest.metrics.values()), {}))
    sections = [
        f"# Model card: {manifest.model}",
        "This model scores English posts and articles for signs of misinformation. It knows how a "
        "text sounds, not whether it is true. Use it to choose what a person should look at, "
        "never to rule on a text or its author.",
        notes.strip(),
        "## Experts",
        table(
            ["Expert", "Reads", "Runs on"],
            (
                (name, spec.features.reads, _runs_on(spec))
                for name, spec in manifest.experts.items()
            ),
        ),
        *map(str, findings),
        "## Thresholds",
        "The scores at which labels start, for each budget of false alarms. The bundle's own is "
        f"{manifest.false_alarms}; `--false-alarms` chooses another.",
        _thresholds(manifest),
        "## Training data",
        table(
            ["File", "Training rows", "Validation rows"],
            ((f.name, f.train_rows, f.validation_rows) for f in manifest.training_data),
        ),
        "## Validation figures",
        "Calibration and thresholds were chosen on these rows, so new data will score lower.",
        table(["Kind", *figures], ((k, *found.values()) for k, found in manifest.metrics.items())),
        "## Agreement with the fitted models",
        table([f"On {rows:,} rows", "Measured"], parity.items()),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _runs_on(spec: ExpertSpec) -> str:
    kinds = " and ".join(f"{kind}s" for kind in spec.kinds)
    if spec.deferred:
        return f"{kinds} in doubt"
    return f"{kinds} with its fields" if spec.features.reads == "author" else kinds


def _thresholds(manifest: Manifest) -> str:
    labels = "uncertain", "flagged"
    policies = manifest.policies
    return table(
        ["Budget", *(f"{kind.title()}s {label}" for kind in policies for label in labels)],
        (
            [
                budget,
                *(getattr(p.by_budget[budget], to) for p in policies.values() for to in labels),
            ]
            for budget in manifest.policy("post").by_budget
        ),
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_cell(value) for value in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else str(value).replace("|", r"\|")
