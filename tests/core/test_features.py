import random
import re
import string
import zlib
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay import Author, Item
from assay.features import Ngrams, Profile, Social, Tokens, Words
from assay.features.cleaning import CLEANERS, plain
from assay.hashed_model import HashedModel, write_table
from assay_training.audit.edits import EDITS

any_text = st.text(st.characters(), max_size=80)


def hashed(run):
    value = 0
    for unit in run:
        value = (value + unit) * 2654435761 % 2**32
    return value >> 12


def ids_by_text(features, texts):
    tensors = features.extract([Item(text=text) for text in texts]).tensors
    return [ids[ids != 0] for ids in np.split(tensors["ids"], tensors["offsets"][1:-1])]


@given(st.lists(any_text, min_size=1, max_size=6), st.integers(1, 5))
def test_a_text_has_the_same_ngrams_in_any_batch(texts, longest):
    features = Ngrams(longest=longest, bits=8)
    for text, together in zip(texts, ids_by_text(features, texts), strict=True):
        np.testing.assert_array_equal(together, ids_by_text(features, [text])[0])


@pytest.mark.parametrize("features", [Ngrams(bits=24), Ngrams(), Words()])
def test_texts_stay_apart_when_they_take_several_sorts(features):
    texts = [f"text {number}" for number in range(600)] + ["a long one " * 3_000, "the last"]
    for text, together in zip(texts, ids_by_text(features, texts), strict=True):
        np.testing.assert_array_equal(together, ids_by_text(features, [text])[0])


@pytest.mark.parametrize(
    "text", ["café café", random.Random(0).randbytes(9_000).hex()], ids=["short", "in windows"]
)
def test_ngram_ids_follow_the_hash_that_stored_bundles_rely_on(text):
    padded = f" {text} \0\0\0\0".encode()
    expected = {hashed(padded[i : i + n]) for i in range(len(padded) - 4) for n in (3, 4, 5)}
    assert ids_by_text(Ngrams(shortest=3), [text])[0].tolist() == sorted(expected - {0})


@pytest.mark.parametrize(
    ("cleaning", "text", "expected"),
    [
        ("light", " Read  THIS\r\nhttps://t.co/x1 \n", "Read THIS\nhttp"),
        ("light", "half \ud83d pair", "half ? pair"),
        ("plain", "RT @desk: It\u2019s #Here &amp; now https://t.co/x _URL_", "it's here & now"),
        ("plain", "va\u200bccine \uff21 :red_heart: URL", "vaccine a"),
        pytest.param("plain", f"&#{'1' * 5_000};", f"& {'1' * 5_000};", id="endless entity"),
        ("plain", "@ann.bsky.social @bo@social.example hello bit.ly/x1", "hello"),
        ("plain", r"can\u2019t stop\nnow &#x430;ll day.", "can't stop now all day"),
        ("plain", "\U0001d42f\u0430\u1d04\u1d04i\u0336\u039d\u0415\U000e0041", "vaccine"),
        (
            "plain",
            "I say it is \u0430 h\u043eax @\u0416\u0434\u0430\u043d \u0436",
            "i say it is a hoax \u0436",
        ),
        ("plain", "vac\U000e0100ci\x01n\u20d2e", "vaccine"),
        (
            "plain",
            "Awww.that is:so:sweet, tickets@half price",
            "awww.that is:so:sweet, tickets@half price",
        ),
        ("plain", ".@bob, look (https://t.co/x) youtu.be/a1 news.example.com", "look"),
        ("plain", "a curl of art @noon", "a curl of art"),
    ],
)
def test_cleaning(cleaning, text, expected):
    assert CLEANERS[cleaning](text) == expected


@given(any_text, st.sampled_from(list(CLEANERS)))
def test_line_ends_do_not_change_what_is_read(text, cleaning):
    text = text.replace("\r", "")
    assert CLEANERS[cleaning](text.replace("\n", "\r\n")) == CLEANERS[cleaning](text)


@given(st.text(f"{string.ascii_letters} .,!?'&;#@:/", max_size=60), st.sampled_from(list(EDITS)))
def test_plain_cleaning_undoes_each_edit(text, edit):
    text = f"so {text} then"
    assert plain(EDITS[edit](text, random.Random(0))) == plain(text)


@pytest.mark.parametrize("text", ["это не вакцина", "το εμβόλιο δεν είναι ασφαλές", "café señor"])
def test_other_alphabets_are_not_taken_for_a_disguise(text):
    assert plain(f"{text} https://t.co/Xy12abCD") == text


@pytest.mark.parametrize("edit", EDITS.values(), ids=list(EDITS))
@pytest.mark.parametrize(("words", "kind"), [(200, "post"), (201, "article")])
def test_no_edit_turns_a_post_into_an_article(edit, words, kind):
    assert Item(text=edit(" ".join(["word"] * words), random.Random(0))).inferred_kind == kind


@given(st.lists(any_text, min_size=1, max_size=6), st.integers(1, 3))
def test_a_text_has_the_same_words_in_any_batch(texts, longest):
    features = Words(longest=longest, bits=8)
    for text, together in zip(texts, ids_by_text(features, texts), strict=True):
        np.testing.assert_array_equal(together, ids_by_text(features, [text])[0])


def test_word_ids_follow_the_hash_that_stored_bundles_rely_on():
    no, comma = zlib.crc32(b"no"), zlib.crc32(b",")
    runs = [(no,), (comma,), (no, comma), (comma, no), (no, 0)]
    assert ids_by_text(Words(), ["no, no"])[0].tolist() == sorted(map(hashed, runs))


@given(st.text(st.characters(max_codepoint=0x90), max_size=40))
def test_a_word_is_a_run_of_letters_and_each_mark_stands_alone(text):
    tokens = re.findall(rb"[\w\x80-\xff]+|\S", CLEANERS["light"](text).encode())
    expected = sorted({hashed([zlib.crc32(token)]) for token in tokens} - {0})
    assert ids_by_text(Words(longest=1), [text])[0].tolist() == expected


def test_passages_reach_from_the_first_word_to_the_last():
    words = [f"w{number}" for number in range(5_000)]
    passages = Tokens(max_passages=8).passages(" ".join(words))
    assert len(passages) == 8
    assert passages[0].startswith("w0 ")
    assert passages[-1].endswith(" w4999")
    assert all(passage.split()[0] in words for passage in passages)


def test_a_missing_count_is_not_a_zero():
    items = [Item(text="", author=Author(followers=5, friends=n)) for n in (0, None)]
    zero, missing = Social().extract(items).tensors["values"]
    assert zero[1] == 0
    assert np.isnan(missing[1])


def test_an_expert_reads_only_authors_that_have_its_fields():
    authors = [None, Author(id="1"), Author(followers=0), Author(verified=False)]
    items = [Item(text="", author=author) for author in authors]
    assert Social().extract(items).owners.tolist() == [2]
    assert Profile().extract(items).owners.tolist() == [3]


@pytest.mark.parametrize("features", [Social(), Profile()])
def test_author_features_read_no_id_place_language_or_absolute_date(features):
    def values(year, **personal):
        author = Author(followers=9, created_at=datetime(year, 3, 1, tzinfo=UTC), **personal)
        item = Item(text="", created_at=datetime(year, 6, 1, tzinfo=UTC), author=author)
        return features.extract([item]).tensors["values"]

    other = values(2026, id="77", location="Lagos", time_zone="Tehran", lang="ru")
    np.testing.assert_array_equal(values(2012), other)


def test_a_table_scores_each_text_by_its_own_ids_however_the_batch_is_cut(tmp_path):
    features, draw = Ngrams(bits=12), np.random.default_rng(0)
    dots, squares = np.pad(draw.random((2, 2**12 - 1)), [(0, 0), (1, 0)]).astype(np.float16)
    write_table(tmp_path, dots, squares, bias=-3)
    texts = [f"text {number} " * (number % 9) for number in range(600)]
    parts = list(features.parts(features.extract([Item(text=text) for text in texts]).tensors))
    expected = [
        dots[ids].sum(dtype=float) / np.sqrt(squares[ids].sum(dtype=float)) - 3
        for ids in ids_by_text(features, texts)
    ]
    assert len(parts) > 1
    found = np.concatenate(list(map(HashedModel(tmp_path), parts)))
    np.testing.assert_allclose(found, expected, atol=1e-5)
