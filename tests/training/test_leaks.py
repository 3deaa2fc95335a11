import random
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from assay import Author, Item
from assay.features.cleaning import plain
from assay_training.data import Example, read_labelled
from assay_training.duplicates import plain_words
from assay_training.leaks import leak_warnings

START = datetime(2026, 1, 1, tzinfo=UTC)
VOCABULARY = [f"word{number}" for number in range(300)]


def ordinary(count, seed=0, source="posts.jsonl", every=3):
    """Only the ids and the group tell the label."""
    rng = random.Random(seed)
    rows = []
    for number in range(count):
        fake = number % every == 0
        item = Item(
            id=f"{fake}{number}",
            text=" ".join(rng.choices(VOCABULARY, k=rng.randint(20, 40))),
            url=f"https://site{rng.randrange(count)}.example/",
            client=rng.choice(["web", "phone", None]),
            created_at=START + timedelta(hours=rng.randrange(1_000)),
            author=Author(id=str(fake), followers=rng.randrange(1_000), verified=True),
        )
        rows.append(Example(item, fake, None, str(fake), Path(source)))
    return rows


def changed(row, **fields):
    return row._replace(item=replace(row.item, **fields))


def credited(rows):
    return [row if row.fake else changed(row, text=f"(Newswire) {row.item.text}") for row in rows]


@settings(max_examples=25)
@given(st.integers(0, 150), st.integers(0, 1_000))
def test_ordinary_rows_get_no_warning(count, seed):
    assert leak_warnings(ordinary(count, seed), ordinary(20, 1_001), ordinary(20, 1_002)) == []


def test_repeats_and_near_duplicates_are_counted_apart():
    train = ordinary(60)
    repeats = [changed(row, text=f"{row.item.text.upper()}! https://t.example/a") for row in train]
    near = [changed(row, text=f"{row.item.text} indeed") for row in train]
    exact, nearly = leak_warnings(train, repeats[:3] + near[3:5], repeats[5:6] + ordinary(9, 1))
    assert exact.startswith("3 of 5 validation rows and 1 of 10 test rows repeat")
    assert nearly.startswith("2 of 5 validation rows are near-duplicates")


def test_a_text_with_both_labels_is_named_but_test_labels_are_not_read():
    train = ordinary(60)
    flipped = [row._replace(fake=not row.fake) for row in train[:2]]
    [warning] = leak_warnings(train + flipped, [], [])
    assert warning.startswith("2 texts have both labels")
    assert train[0].item.text[:30] in warning
    unlabelled = [row._replace(fake=None) for row in flipped]
    assert leak_warnings(train, [], flipped) == leak_warnings(train, [], unlabelled)
    assert leak_warnings(train + unlabelled, [], []) == []


def test_a_word_that_gives_the_label_away_is_named():
    [warning] = leak_warnings(credited(ordinary(90)), [], [])
    assert "'newswire' (0% of fake rows, 100% of real)" in warning


def test_a_word_of_one_label_alone_is_named_though_many_rows_lack_it():
    rows = ordinary(600)
    [warning] = leak_warnings(credited(rows[:240]) + rows[240:], [], [])
    assert "'newswire' (0% of fake rows, 40% of real)" in warning


def test_one_files_give_away_is_not_hidden_by_the_other_files():
    rows = credited(ordinary(90, source="wire.jsonl")) + ordinary(900, 1)
    [warning] = leak_warnings(rows, [], [])
    assert warning.startswith("in wire.jsonl, a single word")


@pytest.mark.parametrize("every", [2, 30])
@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("having `title`", lambda item: {"title": item.text[:7]}),
        ("having `author`", lambda item: {"author": None}),
        ("having a link", lambda item: {"text": f"{item.text} https://t.example/a"}),
        ("length", lambda item: {"text": f"{item.text} {'.' * 400}"}),
        ("`kind`", lambda item: {"kind": "article"}),
        ("`url`", lambda item: {"url": f"http://WWW.one.example/{item.id}"}),
        ("`client`", lambda item: {"client": "robot"}),
        ("`lang`", lambda item: {"lang": "en"}),
        ("`created_at`", lambda item: {"created_at": item.created_at.replace(2020, tzinfo=None)}),
        ("`author.followers`", lambda item: {"author": replace(item.author, followers=10**6)}),
        ("`author.verified`", lambda item: {"author": replace(item.author, verified=False)}),
    ],
)
def test_a_field_that_gives_the_label_away_is_named(name, change, every):
    rows = ordinary(600, every=every)
    rows = [changed(row, **change(row.item)) if row.fake else row for row in rows]
    [warning] = leak_warnings(rows, [], [])
    assert "a single field" in warning
    assert name in warning


@given(st.text() | st.text(st.characters(max_codepoint=127)))
def test_the_quick_way_to_split_ascii_gives_the_same_words(text):
    assert plain_words(text) == re.findall(r"[^\W_]+", plain(text))


def test_isot_is_given_away_by_its_agency_and_shuffled_pheme_by_nothing(data):
    files = read_labelled([data / "articles/isot.jsonl.gz", data / "posts/pheme.jsonl.gz"])
    isot, pheme = ([row for row in rows if row.split == "train"] for rows in files.values())
    assert any("'reuters'" in warning for warning in leak_warnings(isot, [], []))
    labels = random.Random(0).sample([row.fake for row in pheme], len(pheme))
    shuffled = [row._replace(fake=fake) for row, fake in zip(pheme, labels, strict=True)]
    assert not any("gives the label away" in w for w in leak_warnings(shuffled, [], []))
