"""Items that are scored together, with what several readers need of them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Self

from assay.features.cleaning import CLEANERS, Cleaning
from assay.item import Item, Kind


class _Cleaned(dict[str, str]):
    def __init__(self, clean: Callable[[str], str]) -> None:
        self._clean = clean

    def __missing__(self, text: str) -> str:
        cleaned = self[text] = self._clean(text)
        return cleaned


class Batch(list[Item]):
    """It and the parts taken from it clean each text once, whoever asks. Never change one."""

    def __init__(self, items: Iterable[Item]) -> None:
        super().__init__(items)
        self.wordings = [item.wording for item in self]
        self.kinds: list[Kind] = [item.inferred_kind for item in self]
        self._cleaned: dict[Cleaning, _Cleaned] = {}

    @classmethod
    def of(cls, items: Sequence[Item]) -> Self:
        return items if isinstance(items, cls) else cls(items)

    def take(self, indices: Sequence[int]) -> Batch:
        """`indices` ascend."""
        if len(indices) == len(self):
            return self
        part = Batch([self[index] for index in indices])
        part._cleaned = self._cleaned
        return part

    def cleaner(self, cleaning: Cleaning) -> Callable[[str], str]:
        if cleaning not in self._cleaned:
            self._cleaned[cleaning] = _Cleaned(CLEANERS[cleaning])
        return self._cleaned[cleaning].__getitem__


def cleaned(items: Sequence[Item], cleaning: Cleaning) -> Iterable[str]:
    """Each item's wording, as the experts read it."""
    batch = Batch.of(items)
    return map(batch.cleaner(cleaning), batch.wordings)
