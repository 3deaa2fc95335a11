"""A bundle's model card."""

from collections.abc import Iterable, Mapping, Sequence

from assay.bundle import Manifest


def model_card(manifest: Manifest, notes: str, parity: Mapping[str, float], rows: int) -> str:
    figures = list(next(iter(manifest.metrics.values()), {}))
    sections = [
        f"# Model card: {manifest.model}",
        "This model scores English posts and articles for signs of misinformation. It knows how a "
        "text sounds, not whether it is true. Use it to choose what a person should look at, "
        "never to rule on a text or its author.",
        notes.strip(),
        "## Experts",
        _table(
            ["Expert", "Reads", "Runs on"],
            (
                (
                    name,
                    spec.features.reads,
                    "items in doubt" if spec.deferred else "all it can read",
                )
                for name, spec in manifest.experts.items()
            ),
        ),
        "## Thresholds",
        _table(
            ["Kind", "Uncertain from", "Flagged from"],
            (
                (k, p.thresholds.uncertain, p.thresholds.flagged)
                for k, p in manifest.policies.items()
            ),
        ),
        "## Training data",
        _table(
            ["File", "Training rows", "Validation rows"],
            ((f.name, f.train_rows, f.validation_rows) for f in manifest.training_data),
        ),
        "## Validation figures",
        "Calibration and thresholds were chosen on these rows, so new data will score lower.",
        _table(["Kind", *figures], ((k, *found.values()) for k, found in manifest.metrics.items())),
        "## Agreement with the fitted models",
        _table([f"On {rows:,} rows", "Measured"], parity.items()),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_cell(value) for value in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else str(value).replace("|", r"\|")
