import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay import Item
from assay.copies import copy_key, copy_words

CLAIM = "Garlic water cures 1,500 people in 2.5 days"
SENTENCES = [
    "garlic water cures the virus doctors admit",
    "la vacuna caus\u00f3 da\u00f1os seg\u00fan m\u00e9dicos",
    "\u0432\u0430\u043a\u0446\u0438\u043d\u0430 \u043d\u0435 \u043b\u0435\u0447\u0438\u0442 "
    "\u0430 \u0443\u0431\u0438\u0432\u0430\u0435\u0442 \u043b\u044e\u0434\u0435\u0439",
]
LINKS = ["https://t.co/Ab3", "HTTP://a.example/?q=not", "www.a.example", "bit.ly/x1", "news.com"]
MENTIONS = ["@doc", "@Doc_9:", "@doc.bsky.social", "@doc@mastodon.example", "RT @doc:"]
MARKS = [*string.punctuation.replace("@", ""), *"\u2026\u2014\u201c\u2019\u00bf\u3002\uff01"]
DISGUISES = [
    "\u200b".join,
    "\u00ad".join,
    lambda word: word.translate(
        {ord(c): 0x1D41A + n for n, c in enumerate(string.ascii_lowercase)}
    ),
    lambda word: word.translate({ord(c): ord(c) + 0xFEE0 for c in string.ascii_lowercase}),
    lambda word: word.translate(str.maketrans("aeopc", "\u0430\u0435\u043e\u0440\u0441")),
]

words = st.text(string.ascii_lowercase, min_size=1, max_size=9)
claims = st.lists(words, min_size=3, max_size=12)
sentences = st.sampled_from(SENTENCES).map(str.split)


def key(text):
    return copy_key(Item(text=text))


@given(claims | sentences, st.data())
def test_links_mentions_case_and_punctuation_leave_the_key_alone(claim, data):
    marks = st.text(st.sampled_from(MARKS), max_size=3)
    parts = []
    for word in claim:
        parts += data.draw(st.lists(st.sampled_from(LINKS + MENTIONS), max_size=1))
        cased = data.draw(st.sampled_from([word, word.upper(), word.title()]))
        parts.append(data.draw(marks) + cased + data.draw(marks))
    assert key(data.draw(st.sampled_from([" ", "\n", " \u00a0"])).join(parts)) == key(
        " ".join(claim)
    )


@given(claims, st.sampled_from([mark for mark in MARKS if mark != "."] + ["", ". ", "..."]))
def test_punctuation_may_replace_the_spaces(claim, mark):
    assert key(mark.join(claim)) == key(" ".join(claim))


@given(claims, st.data())
def test_disguised_characters_leave_the_key_alone(claim, data):
    disguised = [data.draw(st.sampled_from(DISGUISES))(word) for word in claim]
    assert key(" ".join(disguised)) == key(" ".join(claim))


@settings(max_examples=200)
@given(
    claims | sentences,
    words | st.sampled_from(["not", "url", "rt", "0", "\u274c", "\u2260", "\u5047"]),
    st.sampled_from(["{}", "#{}", ":{}:", "({})", "_{}_", "{}!", "@doc, {}", "https://t.co/a {}"]),
    st.integers(0, 12),
)
def test_any_added_word_changes_the_key(claim, word, form, place):
    longer = [*claim[:place], form.format(word), *claim[place:]]
    assert key(" ".join(longer)) != key(" ".join(claim))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (CLAIM, CLAIM.replace("1,500", "1500")),
        (CLAIM, f'"RT @a: RT @b: {CLAIM}"'),
        ("covid-19 isn't real", "COVID19 isnt real"),
        ("masks &amp; vaccines kill", "masks & vaccines kill"),
        (SENTENCES[2], "@a @b @c @d @e @f @g @h @i @j " + SENTENCES[2].upper()),
        ("Hoax!", "@doc hoax"),
        ("Wow! https://t.co/a", "wow https://t.co/a"),
    ],
)
def test_these_are_copies(one, other):
    assert key(one) == key(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (CLAIM, CLAIM.replace("2.5", "25")),
        (CLAIM, CLAIM.replace("1,500", "1 500 000")),
        (CLAIM, f"{CLAIM} https://t.co/a\u8fd9\u662f\u5047\u7684"),
        (CLAIM, f"{CLAIM} @doc\u8fd9\u662f\u5047\u7684"),
        ("it can cure you", "it can't cure you"),
        ("\u0915\u092e \u0939\u0948", "\u0915\u093e\u092e \u0939\u0948"),
        ("wow https://t.co/a", "wow https://t.co/A"),
        ("https://t.co/a", "https://t.co/b"),
    ],
)
def test_these_are_not(one, other):
    assert key(one) != key(other)


@given(st.text(st.characters() | st.sampled_from("@.\ud800&;/")))
def test_any_text_has_a_key(text):
    assert len(key(text)) == 16


@pytest.mark.parametrize("unit", ["a", "a.", "a-", "@a.", "@a@", "rt ", "www", "1,", "\u0301", "&"])
def test_a_hostile_text_of_the_largest_size_is_read_to_its_end(unit):
    """In quadratic time this would take hours."""
    assert copy_words(unit * (1_999_000 // len(unit)) + " the end")[-1] == "end"
