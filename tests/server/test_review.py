"""Reviewing cases in a real browser."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect

from assay import Item, limits
from assay_store import case_files, decisions, leases, queue
from assay_store.records import Filter
from tests.cases import BOB, CLAIM, distinct_text, stored
from tests.consoles import MARKUP, awkward_case, console, tab
from tests.samples import POST


@pytest.fixture
def url(scorer, sqlite):
    with console(scorer, sqlite) as (_, address):
        yield address


@pytest.fixture
def page(browser, url, sqlite):
    with tab(browser, url, sqlite) as opened:
        yield opened


def waiting(database, count):
    """In the queue's order."""
    return [stored(database, distinct_text(n), 0.9 - n / 100) for n in range(count)]


def step(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def case_of(database, case):
    return case_files.case_file(database, case).case


def is_at(page, case):
    expect(page.locator("h1")).to_have_text(re.compile(rf"Case {case}\b"))


def test_a_queue_is_reviewed_by_keyboard_alone(page, sqlite):
    first, second, third, fourth, fifth = waiting(sqlite, 5)
    page.goto("/")
    step(page, "n")
    is_at(page, first)
    page.keyboard.type("a1 source, 2 users, no question")
    step(page, "Control+Enter")
    expect(page.locator("#notes")).to_contain_text("1 source, 2 users, no question")
    step(page, "2")
    is_at(page, second)
    step(page, "u")
    is_at(page, first)
    assert (case_of(sqlite, first).state, case_of(sqlite, first).holder) == ("open", "ann")
    page.keyboard.type("aChecked")
    page.keyboard.press("Escape")
    for key in "1234s":
        step(page, key)
    expect(page.get_by_text("Nothing here is left for you")).to_be_visible()
    found = [case_of(sqlite, case) for case in (first, second, third, fourth, fifth)]
    assert [case.outcome or case.state for case in found] == [
        *("misinformation", "not_misinformation", "satire", "escalated", "open")
    ]
    assert case_files.case_file(sqlite, first).notes[0].text == "Checked"

    page.keyboard.type("/1b")
    step(page, "Enter")
    page.keyboard.press("j")
    step(page, "Enter")
    is_at(page, second)
    step(page, "/")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_a_bulk_decision_by_keyboard_shows_its_count_first(page, sqlite):
    first, _, third = waiting(sqlite, 3)
    page.goto("/")
    page.keyboard.type("jjjxkkx")
    step(page, "b")
    expect(page.locator("h1")).to_have_text("Decide 2 cases at once")
    assert queue.counts(sqlite)["flags"] == 3
    page.keyboard.press("3")
    step(page, "Enter")
    decided = queue.page(sqlite, Filter(outcome="satire")).cases
    assert [case.id for case in decided] == [first, third]
    step(page, "u")
    expect(page.locator(".cases li")).to_have_count(3)


def test_no_key_decides_by_accident(page, sqlite):
    case = stored(sqlite)
    assert stored(sqlite, f"{CLAIM} today") == case
    page.goto(f"/cases/{case}")
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.post_data))
    page.keyboard.press("Alt+1")
    page.get_by_role("checkbox").press("Enter")
    page.keyboard.press("?")
    page.keyboard.down("1")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.keyboard.down("1")
    page.keyboard.up("1")
    step(page, "3")
    assert ["outcome=satire" in form for form in sent] == [True]


def test_single_keys_can_be_turned_off(page, sqlite):
    waiting(sqlite, 1)
    page.goto("/")
    page.keyboard.press("?")
    page.get_by_label("Use single-key shortcuts").uncheck()
    page.reload()
    page.keyboard.type("j/?f")
    expect(page.locator(":focus, dialog[open], kbd:visible")).to_have_count(0)
    page.get_by_role("button", name="Keyboard shortcuts").click()
    expect(page.get_by_label("Use single-key shortcuts")).not_to_be_checked()


def test_passages_are_marked_after_the_page_is_up(page, sqlite, scorer):
    text = f"🙂\n{POST['text']}"
    held = []
    page.route("**/*marks=true*", held.append)
    with page.expect_request("**/*marks=true*"):
        page.goto(f"/cases/{stored(sqlite, text)}")
    expect(page.locator("#text")).to_have_text(text)
    expect(page.locator("mark")).to_have_count(0)
    held[0].continue_()
    [verdict] = scorer.score([Item(text=text)], explain=True)
    expect(page.locator("mark")).to_have_text([text[a:b] for a, b in verdict.reasons[0].spans])
    expect(page.locator("#reasons")).to_contain_text("The model has changed since")


def test_an_open_page_takes_and_renews_its_lease(page, sqlite):
    case = stored(sqlite)
    leases.hold(sqlite, BOB, case)
    page.clock.install()
    with page.expect_response("**/lease"):
        page.goto(f"/cases/{case}")
    expect(page.locator("#lease")).to_contain_text("bob holds")
    leases.release(sqlite, BOB, case)
    page.clock.fast_forward("01:01")
    expect(page.locator("#lease")).to_have_text("You hold this case")
    assert case_of(sqlite, case).holder == "ann"
    page.clock.fast_forward("31:00")
    expect(page.locator("#lease")).to_have_text("Not held while you are away")
    page.keyboard.press("Shift")
    expect(page.locator("#lease")).to_have_text("You hold this case")
    step(page, "q")
    assert case_of(sqlite, case).holder is None


def test_without_javascript_a_conflict_explains_itself_and_keeps_the_note(browser, url, sqlite):
    case = stored(sqlite, POST["text"])
    stored(sqlite, f"{POST['text']} today")
    with tab(browser, url, sqlite, java_script_enabled=False) as page:
        page.goto(f"/cases/{case}")
        page.get_by_role("link", name="Mark the passages").click()
        expect(page.locator("#text mark").first).to_be_visible()
        assert case_of(sqlite, case).holder is None
        page.get_by_role("checkbox").check()
        page.locator("#note").fill("\nA long <note>")
        decisions.decide(sqlite, BOB, case, "satire")
        page.get_by_role("button", name="Misinformation", exact=True).click()
        expect(page.get_by_role("alert")).to_contain_text("was decided meanwhile")
        expect(page.locator(".decision")).to_contain_text("Marked as satire by bob")
        expect(page.locator("#note")).to_have_value("\nA long <note>")
        page.get_by_role("button", name="Misinformation", exact=True).click()
        expect(page.get_by_role("button", name="Undo")).to_be_visible()
    file = case_files.case_file(sqlite, case)
    assert [wording.ruling for wording in file.wordings] == ["misinformation"] * 2
    assert [note.text for note in file.notes] == ["A long <note>"]


def test_an_empty_queue_offers_examples_that_are_marked_and_removable(page):
    page.goto("/")
    expect(page.locator("main")).to_contain_text("assay stream")
    page.get_by_role("button", name="Add made-up examples").click()
    expect(page.locator(".cases li", has_text="Made-up example")).to_have_count(6)
    page.get_by_role("button", name="Review next").click()
    expect(page.locator("h1")).to_contain_text("Made-up example")
    page.goto("/")
    page.get_by_role("button", name="Remove the examples").click()
    expect(page.get_by_text("No flags are waiting")).to_be_visible()


def test_markup_and_formulas_stay_text(browser, url, sqlite):
    junk = f"=cmd(){MARKUP}"
    case = awkward_case(sqlite, junk, url="javascript:alert(1)//https://example.org")
    with tab(browser, url, sqlite, "root", "admin") as page:
        for path in (f"/cases/{case}?marks=true", f"/bulk?case={case}", "/audit", "/"):
            page.goto(path)
            expect(page.locator("main")).to_contain_text(junk[:30])
            expect(page.locator("b, main img, a[href^=javascript]")).to_have_count(0)
        page.get_by_role("searchbox").fill(junk)
        step(page, "Enter")
        expect(page.get_by_role("searchbox")).to_have_value(junk)
        expect(page.locator("b, main img")).to_have_count(0)
        for path in (page.url, "/audit"):
            page.goto(path)
            with page.expect_download() as download:
                page.get_by_role("link", name="Export CSV").click()
            text = download.value.path().read_text(encoding="utf-8-sig")
            cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
            assert f"'{junk}" in cells
            assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_a_web_address_is_a_link_that_sends_no_referrer(page, sqlite):
    page.goto(f"/cases/{stored(sqlite, url='https://example.org/a?b=1&c=2')}")
    link = page.get_by_role("link", name="example.org")
    expect(link).to_have_attribute("href", "https://example.org/a?b=1&c=2")
    expect(link).to_have_attribute("rel", re.compile("noreferrer"))


def test_the_longest_article_opens_in_part(page, sqlite):
    text = "words " * (limits.MAX_TEXT_CHARS // 6 - 1) + "end"
    answer = page.goto(f"/cases/{stored(sqlite, text)}")
    assert len(answer.body()) < 50_000
    expect(page.locator("#find-marks")).to_have_text(re.compile("^Mark"))
    whole = page.get_by_role("link", name="Show all").get_attribute("href")
    assert text in page.request.get(whole).text()
