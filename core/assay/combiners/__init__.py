"""Experts' logits to one logit.

A new combiner is a subclass of `BaseCombiner`, and a member of the union below.
"""

from typing import TypeAlias

from assay.combiners.gate import Gate
from assay.combiners.vote import Vote

Combiner: TypeAlias = Gate | Vote
