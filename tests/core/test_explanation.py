import re
from datetime import UTC, datetime

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from assay import Author, Item, Scorer
from assay.explanation.pieces import pieces_of
from tests.samples import POST

SOBER = "the council published a weekly report"
ALARMING = "secret miracle cure hoax exposed, shocking poison plot coverup banned"


@pytest.fixture(scope="module")
def explain(bundle):
    scorer = Scorer.load(bundle)
    return lambda item: scorer.score([item], explain=True)[0]


def marked(item, verdict):
    return [item.text[start:end] for reason in verdict.reasons for start, end in reason.spans]


def test_the_words_that_raised_the_score_are_marked_and_quoted(bundle, explain):
    item = Item(text="🙂 the city says this miracle hoax is a secret about water")
    [plain], explained = Scorer.load(bundle).score([item]), explain(item)
    assert (plain.reasons, plain.score) == ((), explained.score)
    assert {"miracle", "hoax", "secret"} <= set(marked(item, explained))
    assert re.findall("“(.*?)”", explained.reasons[0].message) == marked(item, explained)


@pytest.mark.parametrize("between", ["\n", "\n\n", "\r\n\r\n"])
def test_an_article_is_explained_by_its_paragraphs(explain, between):
    item = Item(text=between.join([SOBER, ALARMING, "about the city water"]), kind="article")
    verdict = explain(item)
    assert marked(item, verdict) == [ALARMING]
    assert verdict.reasons[0].message == "The score was raised most by paragraph 2."


def test_a_title_is_named_though_no_span_can_mark_it(explain):
    [reason] = explain(Item(title=ALARMING, text=SOBER)).reasons
    assert (reason.message, reason.spans) == ("The score was raised most by the title.", ())


@pytest.mark.parametrize(
    ("text", "unit", "expected"),
    [
        ("One is\nwrapped.\n \nTwo.\n", "paragraph", ["One is\nwrapped.", "Two."]),
        (f"{'a' * 200}\nTwo.\n\nThree.", "paragraph", ["a" * 200, "Two.", "Three."]),
        (
            "It costs 1.5 pounds. Why? No idea",
            "sentence",
            ["It costs 1.5 pounds.", "Why?", "No idea"],
        ),
    ],
)
def test_where_an_article_is_cut(text, unit, expected):
    pieces = pieces_of(Item(text=text, kind="article"))
    assert (pieces.unit, [text[start:end] for start, end in pieces.spans]) == (unit, expected)


@given(st.text("ab .\n\r", min_size=1, max_size=400), st.sampled_from(["post", "article"]))
def test_pieces_are_in_order_and_hold_every_word(text, kind):
    spans = pieces_of(Item(text=text, kind=kind)).spans
    assert len(spans) <= 64
    assert "".join(text[start:end] for start, end in spans).count("a") == text.count("a")
    bounds = [bound for span in spans for bound in span]
    assert bounds == sorted(bounds)


def test_an_author_is_explained_by_facts_whose_absence_would_move_the_score(explain):
    author = Author(followers=80_000, verified=True, created_at=datetime(2011, 1, 1, tzinfo=UTC))
    item = replace(msgspec.convert(POST, Item), text="the miracle report", author=author)
    verdict = explain(item)
    assert verdict.reasons[-1].type == "author"
    assert "lowered" in verdict.reasons[-1].message
    assert "was 15 years old" in verdict.reasons[-1].message
    assert explain(replace(item, author=replace(author, created_at=None))).score > verdict.score


def test_half_a_surrogate_pair_in_a_marked_word_can_still_be_sent(explain):
    verdict = explain(Item(text="the miracle\ud83d hoax\ud83d about water"))
    assert b"hoax?" in msgspec.json.encode(verdict)
