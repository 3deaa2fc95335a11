"""The benchmark's own logic. Nothing here is timed."""

from collections.abc import Sequence
from itertools import chain, combinations, islice
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from assay import Author, Item
from assay.copies import copy_words
from assay_store.similarity import likeness
from benchmarks.speed import page
from benchmarks.speed.contenders import CHEAP, FAST_TEXT, MINILM, TFIDF, WHOLE, targets
from benchmarks.speed.distinct import laps
from benchmarks.speed.results import Measured, Section, faster, in_turns, percentiles_ms
from benchmarks.speed.sections import SECTIONS
from benchmarks.speed.wrk import Load

POST = Item(
    text="The council says that the old bridge will close for repairs on Monday, and drivers "
    "should expect long delays across town until at least March",
    author=Author(id="7", statuses=40),
)


def one_route(items: Sequence[Item]) -> list[None]:
    return [None] * len(items)


def derived(originals: list[Item], count: int) -> list[Item]:
    return list(islice(chain.from_iterable(laps(originals, one_route)), count))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.text("ab \n", max_size=50), min_size=1, max_size=4))
def test_derived_items_are_distinct_however_few_words_there_are(texts):
    items = derived([Item(text=text) for text in texts], 40)
    assert len({item.text for item in items} - set(texts)) == 40
    assert [item.id for item in items] == [str(number) for number in range(40)]


def test_derived_posts_keep_their_words_and_are_no_near_copies():
    items = derived([POST], 30)
    assert all(sorted(item.text.split()) == sorted(POST.text.split()) for item in items)
    assert len({item.author.id for item in items}) == 30
    words = [copy_words(item.text) for item in items]
    assert not any(likeness(one, other) for one, other in combinations(words, 2))


def test_a_derived_item_takes_the_route_of_its_original():
    def routes(items: Sequence[Item]) -> list[bool]:
        return [item.text.index("council") < item.text.index("March") for item in items]

    assert not all(routes(derived([POST], 30)))
    assert all(routes(list(chain(*islice(laps([POST], routes), 30)))))


def test_deriving_goes_on_as_if_it_had_never_stopped():
    originals = [POST, Item(text="two words")]
    items = derived(originals, 20)
    assert next(laps(originals, one_route, [item.text for item in items[:18]])) == items[18:]


def test_percentiles_are_times_that_were_seen():
    assert percentiles_ms([number / 1024 for number in range(200, 0, -1)]) == (
        1000 * 100 / 1024,
        1000 * 198 / 1024,
    )


def test_contenders_take_turns():
    order = []
    in_turns(2, {name: lambda number, name=name: order.append((name, number)) for name in "ab"})
    assert order == [("a", 0), ("b", 0), ("a", 1), ("b", 1)]


def test_a_ratio_is_of_medians_and_a_near_miss_reads_as_one():
    target = faster("", Measured("", [1, 2_999, 90_000]), Measured("", [1_000, 1_000, 1]), 3)
    assert (target.found, target.met) == ("2.99x", False)


def test_a_tie_in_accuracy_is_enough_only_against_the_transformer():
    rates = {WHOLE: 100, CHEAP: 100, TFIDF: 1, MINILM: 1, FAST_TEXT: 1}
    found = {name: Measured(name, [rate], accuracy=0.9) for name, rate in rates.items()}
    assert [MINILM in target.subject for target in targets("", found) if target.met] == [True]


def test_a_load_is_sound_only_if_every_answer_is_a_verdict_or_a_refusal():
    def sound(verdicts: int, statuses: dict[int, int], broken: int = 0) -> bool:
        return Load(1, 10, verdicts, statuses, broken, 1, 1).is_sound

    assert sound(9, {200: 9})
    assert not sound(8, {200: 9})
    assert sound(9, {200: 9, 429: 1})
    assert not sound(9, {200: 9, 500: 1})
    assert not sound(0, {429: 9})
    assert not sound(9, {200: 9}, broken=1)
    assert not sound(0, {})


def test_the_page_takes_each_section_and_keeps_the_others():
    before = Path(__file__).parents[2].joinpath("docs", "speed.md").read_text("utf-8")
    results = [page.Saved(name, "", "", 2, Section(f"[{name}]", rate=1_000)) for name in SECTIONS]
    after = page.filled(before, page.blocks(results))
    assert all(f"[{name}]" in after for name in SECTIONS)
    # 6,000 and 100,000 a second, at 700 for two cores.
    assert "| 1,000 | 18 | 286 |" in after
    assert page.filled(after, {"library": "new"}) == after.replace("****\n\n[library]", "new")
