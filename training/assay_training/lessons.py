"""What one member learns from: the training rows that it can read, and a weight for each."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from assay import Item
from assay.arrays import Floats, Indices, Mask
from assay.expert import readable
from assay_training.data import Example, in_sets, labels_of, set_names
from assay_training.recipe import Member, Sentences

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
# About as long as posts are. Shorter ones are mostly bylines, captions and menus.
_SENTENCE_CHARS = range(40, 280)
# Further down come comments and footers.
_ARTICLE_CHARS = 5_000


class Lessons(NamedTuple):
    """`rows` gives the training row that each item comes from, and so its label and its fold."""

    items: list[Item]
    rows: Indices
    weights: Floats


def lessons_for(member: Member, rows: Sequence[Example], seed: int) -> Lessons:
    by_set = np.ones(len(rows))
    names = np.char.add(set_names(rows), np.where(labels_of(rows), "/fake", "/real"))
    for pattern, weight in member.weights.items():
        by_set[in_sets(names, [pattern, f"{pattern}/*"])] = weight
    whole = [i for i in readable(member.kinds, [row.item for row in rows]) if by_set[i] > 0]
    own = Lessons([rows[index].item for index in whole], np.array(whole, np.intp), by_set[whole])
    if member.sentences is None:
        return own
    cut = _sentences(member.sentences, rows, by_set > 0, seed)
    return Lessons(
        own.items + cut.items, np.append(own.rows, cut.rows), np.append(own.weights, cut.weights)
    )


def _sentences(settings: Sentences, rows: Sequence[Example], kept: Mask, seed: int) -> Lessons:
    random = np.random.default_rng(seed)
    items, sources = [], []
    for index, row in enumerate(rows):
        if kept[index] and row.item.inferred_kind == "article":
            found = _SENTENCE_END.split(row.item.wording[:_ARTICLE_CHARS])
            fitting = [text for text in found if len(text) in _SENTENCE_CHARS]
            for chosen in random.permutation(len(fitting))[: settings.per_article]:
                items.append(Item(text=fitting[chosen], kind="post"))
                sources.append(index)
    labels = labels_of(rows[index] for index in sources)
    shares = np.array([1 - settings.fake_share, settings.fake_share])
    by_label = settings.weight * len(labels) * shares / np.bincount(labels, minlength=2).clip(1)
    return Lessons(items, np.array(sources, np.intp), by_label[labels])
