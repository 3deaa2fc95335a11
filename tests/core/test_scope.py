import os
from unittest.mock import Mock

import numpy as np
import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from assay import Author, Item
from assay.language import Detector, _unpacked, detector
from tests.samples import PARAGRAPHS

SPANISH = "El ayuntamiento anunció el martes que la biblioteca abrirá dos horas más por la tarde. "


def refusal(scorer, text, **fields):
    [verdict] = scorer.score([Item(text=text, **fields)])
    if verdict.label != "unscored":
        return None
    [reason] = verdict.reasons
    assert (reason.type, verdict.score, set(verdict.experts.values())) == (
        "out_of_scope",
        None,
        {None},
    )
    return reason.message


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "https://example.com/story",
        "HTTPS://EXAMPLE.COM",
        "youtu.be/abc",
        "@desk 123 🙂 !!",
        "\u200b",
    ],
)
def test_links_mentions_and_symbols_are_not_words(scorer, text):
    assert "no words" in refusal(scorer, text)


def test_the_author_of_an_unscored_post_is_read_but_gives_it_no_score(scorer):
    [verdict] = scorer.score([Item(text=SPANISH, author=Author(followers=0))], explain=True)
    assert (verdict.label, verdict.score, len(verdict.reasons)) == ("unscored", None, 1)
    assert [name for name, share in verdict.experts.items() if share is not None] == ["social"]


@pytest.mark.parametrize(
    "text", ["Coronavirus", "@desk lol 🙂 https://t.co/x", "#hoax", "don't", "Beyoncé"]
)
def test_one_word_is_too_few(scorer, text):
    assert "too few words" in refusal(scorer, text)


@pytest.mark.parametrize(
    "text",
    [
        "Las vacunas causan autismo",
        "Die Erde ist flach",
        "Bill Gates veut nous pucer",
        "Bom dia a todos",
        "Saya tidak tahu apa yang terjadi",
        "Это не вакцина",
        "Το εμβόλιο είναι επικίνδυνο",  # noqa: RUF001
        "疫苗有毒",
        "यह टीका खतरनाक है",
        "هذا اللقاح خطير جدا",
        pytest.param(SPANISH * 60, id="an article"),
        pytest.param(f"{PARAGRAPHS[0]} {SPANISH * 60}", id="an article with an English banner"),
    ],
)
def test_another_language_is_unscored_whatever_the_item_claims(scorer, text):
    assert "another language" in refusal(scorer, text, lang="en")


@pytest.mark.parametrize(
    "text",
    [
        "Good morning",
        "I love pizza",
        "Thank you!",
        "Vaccines cause autism",
        "Happy birthday mum 🎂",
        "Tacos in San Antonio tonight",
        "omg cant wait lol",
        "Chemtrails poison everybody",
        "The sign said «Привет» and we all waved back",
        pytest.param(f"{'12 ' * 2_000} {PARAGRAPHS[0]} {'34 ' * 9_000}", id="mostly numbers"),
    ],
)
def test_short_ordinary_english_is_scored(scorer, text):
    assert refusal(scorer, text) is None


@pytest.mark.parametrize("state", ["absent", "cut short", "empty", "unwritable"])
def test_the_detector_gets_its_model_whatever_the_state_of_the_cache(state, tmp_path, monkeypatch):
    parts = [np.arange(size) for size in range(1, len(Detector._fields) + 1)]
    monkeypatch.setattr("assay.language._arrays", unpack := Mock(return_value=parts))
    kept = tmp_path / "cache" / "model.npy"
    if state == "unwritable":
        kept.parent.touch()
    elif state != "absent":
        _unpacked(tmp_path, kept)
        os.truncate(kept, kept.stat().st_size - 9 if state == "cut short" else 0)
        unpack.reset_mock()
    for _ in range(2):
        [model] = _unpacked(tmp_path, kept)
        assert all(map(np.array_equal, model.item(), parts, strict=True))
    assert unpack.call_count == (2 if state == "unwritable" else 1)


def test_the_detector_gives_the_chances_that_py3langid_gives():
    theirs = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    texts = ["q", SPANISH * 9, "ово није вакцина", "ovo nije vakcina", "疫苗有毒", *PARAGRAPHS]
    for text, chances in zip(texts, detector().chances(texts), strict=True):
        found = dict(zip(detector().languages.tolist(), chances / chances.sum(), strict=True))
        assert found == pytest.approx(dict(theirs.rank(text)), abs=1e-4)
