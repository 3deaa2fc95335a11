from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay import Item
from assay.errors import InputError
from assay_training.data import Example
from assay_training.folds import assign_folds, typical_first
from assay_training.rows import Rows, read_rows
from assay_training.sources import Sources
from assay_training.splits import make_splits
from tests.samples import PARAGRAPHS, labelled_rows, write_rows


def example(text, fake=False, group=None):
    return Example(Item(text=text), fake, None, group, Path("posts.jsonl"))


def ids(rows):
    return {row.item.id for row in rows}


@pytest.fixture
def split(tmp_path):
    def split(data, validation=(), test=()):
        files = [
            [write_rows(tmp_path / f"{number}.jsonl", rows)] if rows else []
            for number, rows in enumerate((data, validation, test))
        ]
        return make_splits(read_rows(Sources(*files)), folds=5, seed=0)

    return split


@given(st.lists(st.tuples(st.integers(0, 12), st.booleans()), max_size=60), st.integers(0, 9))
def test_a_fold_never_cuts_through_a_group(rows, seed):
    rows += [(group, True) for group in range(3)]
    folds = assign_folds([example("text", fake, str(group)) for group, fake in rows], 3, seed)
    pairs = {(group, fold) for (group, _), fold in zip(rows, folds, strict=True)}
    assert len(pairs) == len({group for group, _ in rows})


@pytest.mark.parametrize("seed", range(3))
def test_near_duplicates_share_a_fold_and_labels_are_spread_evenly(seed):
    text = PARAGRAPHS[0]
    copies = [text, text.upper(), f"RT @desk: {text} https://t.co/x", f"{text} Do share."]
    others = [example(row["text"], row["label"] == "fake") for row in labelled_rows(200)]
    folds = assign_folds([*map(example, copies), *others], 5, seed)
    assert len(set(folds[:4])) == 1
    assert np.ptp(np.bincount(folds[4::2])) <= 1


def test_the_split_field_decides_and_test_rows_are_never_used(split):
    names = ["train", "train", "TRAIN", "dev", "test"]
    splits = split([row | {"split": names[n % 5]} for n, row in enumerate(labelled_rows(200))])
    assert ids(splits.train) == {str(n) for n in range(200) if n % 5 < 3}
    assert ids(splits.validation) == {str(n) for n in range(200) if n % 5 == 3}


def test_texts_that_recur_in_a_later_split_are_removed_from_the_earlier(split):
    rows, held = labelled_rows(100), labelled_rows(30, seed=1)
    repeat = {"id": "again", "text": f"{rows[0]['text'].upper()}! https://t.co/x", "label": "fake"}
    splits = split(rows, [*held, repeat], [{"text": rows[1]["text"]}, {"text": held[2]["text"]}])
    assert ids(splits.train) == {str(n) for n in range(2, 100)}
    assert ids(splits.validation) == {str(n) for n in range(30) if n != 2} | {"again"}


def test_a_text_that_recurs_within_a_split_counts_once(split):
    junk = [{"id": f"junk{n}", "text": "Page not found", "label": "real"} for n in range(9)]
    splits = split(labelled_rows(100), labelled_rows(30, seed=1) + junk)
    assert ids(splits.validation) == {str(n) for n in range(30)} | {"junk0"}


def test_validation_rows_are_set_aside_when_none_are_given(split):
    splits = split([*labelled_rows(120), {"id": "x", "text": "who knows", "label": "unverified"}])
    assert (len(splits.train), len(splits.validation)) == (100, 20)
    assert ids(splits.train + splits.validation) == {str(n) for n in range(120)}


def test_uneven_groups_give_the_validation_part_nearest_a_sixth_that_has_both_labels(split):
    sizes = {"huge": 300, "fitting": 70, "small": 20, "smaller": 12}
    groups = [name for name, size in sizes.items() for _ in range(size)]
    rows = [row | {"group": name} for row, name in zip(labelled_rows(402), groups, strict=True)]
    rows += [row | {"group": "all real", "label": "real"} for row in labelled_rows(80, seed=1)]
    splits = split(rows)
    assert {row.group for row in splits.validation} == {"fitting"}
    assert len(set(splits.folds)) == 4


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (labelled_rows(200)[::2], "has 100 and 0"),
        (labelled_rows(10), "at least 20 rows labelled fake"),
        ([*labelled_rows(99), {"text": "a", "label": 1}], "line 100: label: expected 'fake'"),
        ([*labelled_rows(99), {"text": "a", "split": "val"}], "line 100: split: expected 'train'"),
        ([row | {"group": "one"} for row in labelled_rows(99)], "form one group"),
    ],
)
def test_data_that_cannot_be_trained_on_says_why(split, rows, message):
    with pytest.raises(InputError, match=message):
        split(rows)


def examples(rows):
    return [
        Example(Item(text=row["text"]), row["label"] == "fake", None, row.get("group"), Path("a"))
        for row in rows
    ]


@pytest.mark.parametrize("share", [0.1, 1 / 6, 0.2, 0.35, 0.4])
def test_the_share_that_is_asked_for_is_set_aside(share):
    found = make_splits(Rows(examples(labelled_rows(600))), 3, 0, held_out=share)
    assert len(found.validation) / 600 == pytest.approx(share, abs=0.01)


def test_a_slow_member_is_scored_on_a_typical_fold_and_not_on_the_largest_group():
    rows = labelled_rows(600)
    for row in rows[1:360:2]:
        row["group"] = "one large outlet"
    found = make_splits(Rows(examples(rows)), 4, 0, held_out=0)
    [odd] = {fold for row, fold in zip(found.train, found.folds, strict=True) if row.group}
    assert typical_first(found.train, found.folds)[-1] == odd


def test_a_label_that_is_all_in_one_group_is_named_as_the_cause():
    rows = [row | {"group": "one"} if row["label"] == "fake" else row for row in labelled_rows(200)]
    with pytest.raises(InputError, match="holds nearly all rows of a label"):
        make_splits(Rows(examples(rows)), 4, 0, held_out=0)
