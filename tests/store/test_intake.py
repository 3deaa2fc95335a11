import pytest

from assay import Author
from assay_store import decisions, intake, queue
from assay_store.case_files import case_file
from assay_store.records import Filter
from tests.cases import ANN, CLAIM, distinct_text, sighting, stored


def test_copies_retweets_and_near_duplicates_form_one_case_with_a_count(database):
    texts = [CLAIM, f"RT @doc: {CLAIM.upper()}!!! https://t.co/a", f"{CLAIM} please share"]
    together = intake.store(database, [sighting(text) for text in texts])
    apart = [stored(database, text) for text in (*texts, f"BREAKING {CLAIM}")]
    assert set(together + apart) == {1}
    found = case_file(database, 1)
    assert (found.case.copies, found.case.excerpt) == (7, CLAIM)
    assert sorted(wording.copies for wording in found.wordings) == [1, 2, 4]


@pytest.mark.parametrize(
    "other",
    [
        CLAIM.replace("cures", "never cures"),
        f"FALSE: {CLAIM}",
        f"{CLAIM} \u274c",
        "Drinking hot garlic water every morning is how my grandmother starts her day",
    ],
)
def test_a_denial_or_another_claim_gets_a_case_of_its_own(sqlite, other):
    assert stored(sqlite) != stored(sqlite, other)


def test_a_replay_changes_nothing(database):
    batch = [sighting(), sighting(), *(sighting(distinct_text(n)) for n in range(250))]
    first = intake.store(database, [*batch, batch[0]])
    before = queue.page(database, Filter(), limit=500)
    assert intake.store(database, [*batch, batch[0]]) == first
    assert queue.page(database, Filter(), limit=500) == before
    assert (len(before.cases), before.cases[0].copies) == (251, 2)


def test_score_reach_and_reports_each_raise_a_case(database):
    plain, _, _, _, _ = (stored(database, distinct_text(n), 0.8) for n in range(5))
    stored(database, distinct_text(1), 0.8, author=Author(followers=10_000))
    stored(database, distinct_text(2), 0.8)
    stored(database, distinct_text(3), 0.8, source="report")
    stored(database, distinct_text(4), 0.85)
    assert [case.id for case in queue.page(database, Filter()).cases] == [2, 4, 5, 3, plain]


def test_a_report_keeps_its_case_apart_and_vouches_for_no_reach(database):
    flag, report = (
        stored(database),
        stored(database, distinct_text(1), source="report", author=Author(followers=10**6)),
    )
    [reported] = queue.page(database, Filter(lane="reports")).cases
    assert (reported.id, reported.reports, reported.copies, reported.followers) == (report, 1, 0, 0)
    assert [case.id for case in queue.page(database, Filter(lane="flags")).cases] == [flag]


def test_a_decided_case_stays_decided_for_a_copy_and_is_disputed_by_a_report(database):
    decisions.decide(database, ANN, case := stored(database), "misinformation")
    assert (stored(database), case_file(database, case).case.state) == (case, "decided")
    stored(database, source="report")
    found = case_file(database, case).case
    assert (found.state, found.outcome) == ("disputed", "misinformation")


def test_a_real_post_never_joins_an_example(database):
    assert stored(database, source="example") != stored(database)


def test_any_text_is_stored_as_it_came(database):
    text, author = (
        "nul \0 and '; DROP TABLE cases; -- %s :x",
        Author(screen_name="\0", followers=2**53),
    )
    case = stored(database, text, author=author, key="item:" + "k" * 8_000)
    stored(database, text, author=author)
    lead = case_file(database, case).lead.item
    assert (lead.text, lead.author) == (text, author)
    assert case_file(database, stored(database, "", None, source="report")).case.score is None


def test_a_denial_does_not_keep_later_variants_from_their_claim(sqlite):
    claim, denial = stored(sqlite), stored(sqlite, f"{CLAIM} false")
    assert stored(sqlite, f"{CLAIM} wow") == claim
    assert stored(sqlite, f"{CLAIM} false wow") == denial


def test_a_post_takes_the_lead_from_a_readers_account_of_it(database):
    case = stored(database, source="report", author="alleged")
    stored(database, author="actual")
    assert case_file(database, case).case.author == "actual"


def test_very_long_texts_share_a_case_only_if_they_are_copies(sqlite):
    text = " ".join(map(distinct_text, range(2_000)))
    assert [stored(sqlite, form) for form in (text, text.upper(), f"{text} wow")] == [1, 1, 2]


@pytest.mark.parametrize("outcome", ["misinformation", "not_misinformation", "satire"])
def test_only_a_confirmed_case_takes_in_a_new_wording_unseen(database, outcome):
    case = stored(database, f"My uncle believes: {CLAIM}")
    decisions.decide(database, ANN, case, outcome)
    assert (stored(database) == case) == (outcome == "misinformation")


def test_a_wording_that_a_clearing_left_out_brings_its_case_back(database):
    case, _ = stored(database, hedged := f"My uncle believes: {CLAIM}"), stored(database)
    decisions.decide(database, ANN, case, "not_misinformation")
    assert (stored(database, hedged), case_file(database, case).case.state) == (case, "decided")
    assert (stored(database), case_file(database, case).case.state) == (case, "disputed")
