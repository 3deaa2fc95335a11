"""What every combiner provides."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from assay.arrays import Floats, Mask

# One logit per item from each expert, and NaN where the expert did not run.
type Opinions = Mapping[str, Floats]


class BaseCombiner(Struct, frozen=True, tag_field="type"):
    def combine(self, opinions: Opinions) -> Floats:
        """An expert that `opinions` leaves out counts as one that did not run."""
        raise NotImplementedError

    def in_doubt(self, opinions: Opinions) -> Mask:
        """The items for which the deferred experts are worth running, given the others."""
        return self.doubts(self.combine(opinions))

    def doubts(self, combined: Floats) -> Mask:
        return np.ones(len(combined), np.bool_)


def item_count(opinions: Opinions) -> int:
    return len(next(iter(opinions.values())))
