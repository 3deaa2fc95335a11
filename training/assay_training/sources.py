"""The files that a run reads."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from assay.errors import InputError
from assay.formats.layout import AUTOMATIC, Layout
from assay_training.data import in_sets, set_name

_OWN_PREFIX = "assay:"
_OWN_FOLDER = Path(__file__).parent / "examples"


@dataclass(frozen=True)
class Sources:
    data: Sequence[Path]
    validation: Sequence[Path] = ()
    test: Sequence[Path] = ()
    layout: Layout = AUTOMATIC

    def without(self, pattern: str) -> Self:
        """With a whole set kept out of training, calibration and thresholds."""
        names = np.array([set_name(path) for path in self.data])
        left_out = [p for p, out in zip(self.data, in_sets(names, [pattern]), strict=True) if out]
        if not left_out:
            raise InputError(f"no set {pattern!r} to leave out. Name one of: {', '.join(names)}")
        kept = [path for path in self.data if path not in left_out]
        return replace(self, data=kept, test=[*self.test, *left_out])


def find_files(patterns: Iterable[str]) -> list[Path]:
    """Under the folder that ASSAY_DATA names or, after `assay:`, among Assay's own examples."""
    data_folder = Path(os.environ.get("ASSAY_DATA", ".")).resolve()
    files = []
    for given in patterns:
        pattern = given.removeprefix(_OWN_PREFIX)
        folder = data_folder if pattern == given else _OWN_FOLDER
        if Path(pattern).is_absolute():
            raise InputError(f"the recipe's pattern {pattern} must be relative to ASSAY_DATA")
        if not (matches := sorted(folder.glob(pattern))):
            raise InputError(f"no {pattern} in {folder}. Set ASSAY_DATA to the data folder")
        files += [match.resolve() for match in matches]
    return files
