from pathlib import Path

import numpy as np
import pytest

from assay import Item
from assay.features import Ngrams
from assay.features.base import Inputs
from assay_training.data import Example
from assay_training.lessons import lessons_for
from assay_training.models.base import Job
from assay_training.models.fine_tuning import plan_steps
from assay_training.models.linear_svm import LinearSvm
from assay_training.recipe import Member, Sentences
from tests.samples import PARAGRAPHS

ROWS = [
    Example(Item(text=text, kind=kind), fake, None, None, Path(f"{name}.jsonl.gz"))
    for text, kind, fake, name in [
        ("a post", "post", True, "claims_train"),
        ("another post", "post", False, "everyday"),
        ("By the desk\n" + " ".join(PARAGRAPHS), "article", False, "news"),
        (PARAGRAPHS[0].upper(), "article", True, "news"),
    ]
]


def lessons(**settings):
    return lessons_for(Member(Ngrams(), LinearSvm(), **settings), ROWS, seed=0)


def test_the_last_matching_pattern_weighs_a_set_and_zero_drops_it():
    found = lessons(weights={"*": 0.1, "claims_*": 2, "everyday": 0, "news/fake": 3})
    assert (found.rows.tolist(), found.weights.tolist()) == ([0, 2, 3], [2, 0.1, 3])


def test_sentences_stand_for_their_article_with_the_weight_asked_for():
    found = lessons(kinds=("post",), sentences=Sentences(5, weight=0.5, fake_share=0.25))
    assert found.rows.tolist() == [0, 1, 2, 2, 2, 3]
    assert {item.text for item in found.items[2:5]} == set(PARAGRAPHS)
    assert (found.weights[2:5].sum(), found.weights[5]) == pytest.approx((1.5, 0.5))


def test_a_dropped_set_gives_no_sentences():
    assert lessons(weights={"news": 0}, sentences=Sentences(5, 1)).rows.tolist() == [0, 1]


def test_an_epoch_shows_each_item_in_proportion_to_its_weight():
    weights, rows = np.array([3, 1, 0.5, 0.5]), np.arange(4)
    inputs = Inputs(rows, {"attention_mask": np.ones((4, 2))})
    steps = plan_steps(inputs, Job(rows, rows % 2, weights, 0, Path(), print), 1, 10, 4)
    assert np.bincount(np.concatenate([step.passages for step in steps])).tolist() == [6, 2, 1, 1]
