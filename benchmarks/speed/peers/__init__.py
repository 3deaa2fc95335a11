"""What Assay is compared with. A peer is a module with `load(path)`, which gives a `Predict`."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from msgspec import Struct

# Gives each text a score from 0 to 1. From 0.5, the peer calls it fake.
type Predict = Callable[[list[str]], list[float]]


class Text(Struct):
    """All that a peer decodes of an item."""

    text: str
    id: str | int | None = None
    title: str | None = None

    @property
    def wording(self) -> str:
        return f"{self.title}\n{self.text}" if self.title else self.text


def load(name: str, path: Path) -> Predict:
    """Imports that peer's libraries alone."""
    predict: Predict = import_module(f"{__name__}.{name}").load(path)
    return predict


def verdicts(predict: Predict, items: list[Text]) -> list[dict[str, object]]:
    scores = predict([item.wording for item in items])
    return [
        {"id": item.id, "label": "flagged" if score >= 0.5 else "clear", "score": score}
        for item, score in zip(items, scores, strict=True)
    ]
