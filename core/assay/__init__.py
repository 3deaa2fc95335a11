"""Scores posts and articles for signs of misinformation."""

from assay.errors import AssayError
from assay.item import Author, Item
from assay.scorer import Scorer
from assay.verdict import Reason, Verdict

__all__ = ["AssayError", "Author", "Item", "Reason", "Scorer", "Verdict"]
