"""Sorts the rows of a run's files into training, validation and test rows."""

from collections.abc import Sequence
from typing import NamedTuple

from assay_training.data import Example, read_labelled
from assay_training.sources import Sources


class Rows(NamedTuple):
    """As they were given. With `validation` None, training may set some rows aside."""

    train: Sequence[Example]
    validation: Sequence[Example] | None = None
    test: Sequence[Example] = ()


def read_rows(sources: Sources) -> Rows:
    files = read_labelled([*sources.data, *sources.validation, *sources.test], sources.layout)
    data, given = (
        [row for path in dict.fromkeys(paths) for row in files[path]]
        for paths in (sources.data, sources.validation)
    )
    test = [row for row in data + given if row.split == "test"]
    for path in dict.fromkeys(sources.test):
        # A file of dev rows alone, named only as a test file, is to be measured on.
        is_measured = {row.split for row in files[path]} == {"dev"} and path not in (
            *sources.data,
            *sources.validation,
        )
        test += [row for row in files[path] if is_measured or row.split in ("test", None)]
    train = [row for row in data if row.split in ("train", None)]
    if not sources.validation:
        dev = [row for row in data if row.split == "dev" and row.fake is not None]
        return Rows(train, dev or None, test)
    # A file that is given as both has its own splits.
    own = {row.source for row in data}
    chosen = [r for r in given if (r.split == "dev" if r.source in own else r.split != "test")]
    return Rows(train, chosen, test)
