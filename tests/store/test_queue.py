import itertools
import random
from contextlib import closing
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay import Author
from assay.errors import InputError
from assay_store import decisions, intake, postings, queue, walks
from assay_store.database import Database
from assay_store.records import Filter, moment
from tests.cases import ADMIN, CLAIM, distinct_text, sighting, stored

START = moment(1_800_000_000)
WORDS = ("apple", "birch", "cedar", "zebra")
STATES = ("open", "escalated", "disputed", "decided", "erased")
RULINGS = ("misinformation", "not_misinformation", "satire")


def listed(database, limit=50, **wanted):
    found, after = [], None
    while True:
        page = queue.page(database, Filter(**wanted), after, limit)
        found += [case.id for case in page.cases]
        if not (after := page.next):
            return found


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def varied(request, tmp_path_factory):
    """A database, its cases, and the words and authors of each."""
    if request.param == "sqlite":
        address = tmp_path_factory.mktemp("varied") / "assay.db"
    else:
        address = request.getfixturevalue("postgres").new_database()
    chance, words, authors = random.Random(0), {}, {}
    with closing(Database.open(address)) as database, pytest.MonkeyPatch.context() as patch:
        patch.setattr(postings, "BLOCK_TERMS", 100)
        for day, number in itertools.product(range(6), range(15)):
            patch.setattr("time.time", lambda day=day: (START + timedelta(day)).timestamp())
            own = {
                word
                for word, odds in zip(WORDS, (9, 6, 3, 1), strict=True)
                if chance.random() < odds / 10
            }
            text = f"{distinct_text(day * 15 + number)} {' '.join(sorted(own))}"
            score, kind = chance.choice([None, 0.5, 0.7, 0.9]), chance.choice(["post", "article"])
            names = chance.choices(["amy", "amy", "amy", "ben", "cy"], k=chance.randint(1, 2))
            posts = [sighting(text, score, kind=kind, author=name) for name in names]
            case = intake.store(database, posts)[0]
            words[case], authors[case] = own, set(names)
            for outcome in chance.choice([[], [], ["escalate"], [RULINGS[case % 3]], ["satire"]]):
                decisions.decide(database, ADMIN, case, outcome)
            if chance.random() < 0.3:
                stored(database, text, score, source="report")
        patch.undo()
        with database.reading() as connection:
            every = queue.summaries(connection, list(words))
        yield database, every, words, authors


def sometimes(*values):
    return st.sampled_from([*[None] * 2 * len(values), *values])


@settings(max_examples=150)
@given(
    wanted=st.fixed_dictionaries(
        {
            "state": sometimes(*STATES),
            "lane": sometimes("flags", "reports"),
            "kind": sometimes("post", "article"),
            "outcome": st.one_of(st.none(), sometimes(*RULINGS)),
            "min_score": sometimes(0.6, 0.9),
            "max_score": sometimes(0.5, 0.8),
            "since": sometimes(START + timedelta(1), START + timedelta(5)),
            "until": sometimes(START + timedelta(1), START + timedelta(4)),
            "author": sometimes("amy", "cy", "nobody"),
            "q": st.lists(st.sampled_from(WORDS), max_size=2).map(" ".join),
        }
    ),
    few=st.sampled_from([1, 10, 40, 1000]),
    limit=st.sampled_from([3, 50]),
)
def test_any_filter_lists_its_cases_in_order_along_whichever_index(varied, wanted, few, limit):
    database, every, words, authors = varied
    spec = Filter(**wanted)
    is_search = spec.q or spec.author
    state = spec.state or (None if is_search else "decided" if spec.outcome else "open")
    expected = [
        case
        for case in every
        if state in (None, case.state)
        and all(wanted[name] in (None, getattr(case, name)) for name in ("lane", "kind", "outcome"))
        and (not spec.min_score or (case.score or 0) >= spec.min_score)
        and (not spec.max_score or (case.score or 2) <= spec.max_score)
        and (not spec.since or case.opened_at >= spec.since)
        and (not spec.until or case.opened_at < spec.until)
        and spec.author in (None, *authors[case.id])
        and words[case.id] >= set(spec.q.split())
    ]
    expected.sort(key=lambda case: (0 if is_search else case.priority, case.id), reverse=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(walks, "FEW", few)
        assert listed(database, limit, **wanted) == [case.id for case in expected]


def test_the_tabs_count_what_waits_up_to_a_limit(varied, monkeypatch):
    database, every, _, _ = varied
    tabs = [case.lane if case.state == "open" else case.state for case in every]
    names = ("flags", "reports", "escalated", "disputed")
    assert queue.counts(database) == {name: tabs.count(name) for name in names}
    monkeypatch.setattr(queue, "MOST_COUNTED", 2)
    assert queue.counts(database) == dict.fromkeys(names, 2)


@pytest.mark.parametrize("after", ["x", "1_2_3", "0.5_0", "0.5_" + "9" * 30, "\0", "nan_1", "7"])
def test_a_position_that_no_page_gave_is_refused_by_name(varied, after):
    with pytest.raises(InputError, match=r"^after: "):
        queue.page(varied[0], Filter(), after)


def test_search_ignores_case_endings_and_disguises_and_needs_every_word(database):
    case = stored(database, author="Herb_Fan", title="Kitchen", url="https://remedies.example/a")
    chinese = stored(database, "\u5927\u849c\u6c34\u6cbb\u75c5")
    for words in ("GARLIC", "doctor curing", "g\u0430r\u200blic", "kitchen", "remedies", "herb"):
        assert listed(database, q=words) == [case]
    assert listed(database, q="\u5927\u849c") == [chinese]
    russian = stored(database, "\u0441\u0430\u0445\u0430\u0440 \u043b\u0435\u0447\u0438\u0442")
    assert listed(database, q="\u0441\u0430\u0445\u0430\u0440") == [russian]
    assert listed(database, author=" @herb_FAN") == [case]
    for words in ("garlic onion", "garl", "'; DROP TABLE terms; -- \0 %s \ud800"):
        assert listed(database, q=words) == []
    with pytest.raises(InputError, match=r"^q: "):
        listed(database, q="the of ?")


def test_a_case_with_many_matching_texts_is_on_one_page_only(database):
    for number, ending in enumerate(["share", "wow", "read", "now", "today"]):
        stored(database, f"{CLAIM} {ending}", author="amy")
        stored(database, f"{distinct_text(number)} garlic", author="amy")
    assert (
        listed(database, 2, q="garlic") == listed(database, 2, author="amy") == [6, 5, 4, 3, 2, 1]
    )
    assert (listed(database, q="garlic wow"), listed(database, q="share wow")) == ([1], [])


def test_a_list_shows_the_start_of_a_long_text(sqlite):
    stored(sqlite, "word " * 1000, title="Title", author=Author(screen_name="amy"))
    [case] = queue.page(sqlite, Filter()).cases
    assert (len(case.excerpt), case.excerpt[-1]) == (queue.EXCERPT_CHARS, "\u2026")
    assert (case.title, case.author) == ("Title", "amy")
