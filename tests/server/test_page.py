import pytest
from playwright.sync_api import expect

from assay import Item
from tests.consoles import tab
from tests.samples import PARAGRAPHS, POST


@pytest.fixture
def check(browser, server, server_database):
    with tab(browser, server, server_database, "paster") as page:

        def check(text, title=""):
            page.goto("/check")
            page.get_by_label("Text of a post").fill(text)
            page.get_by_label("Headline").fill(title)
            page.get_by_role("button", name="Check").click()
            return page

        yield check


def test_a_pasted_post_shows_its_verdict_and_marked_words(check, scorer):
    text = f"🙂\n{POST['text']}"
    page = check(text)
    [verdict] = scorer.score([Item(text=text)], explain=True)
    expect(page.locator("#label")).to_contain_text("Flagged")
    expect(page.locator("#score")).to_have_text(f"{min(verdict.score, 0.99):.2f}")
    expect(page.locator("mark")).to_have_text([text[a:b] for a, b in verdict.reasons[0].spans])


def test_a_calm_article_is_not_called_true(check):
    page = check("\n\n".join(PARAGRAPHS), "Library opens later")
    expect(page.locator("#label")).to_have_text("No warning signs")
    expect(page.locator(".verdict")).to_contain_text("That does not make it true")


def test_pasted_markup_stays_text(check):
    text, title = f"\n</textarea><b>bold</b> {POST['text']}", '"><b>title</b>'
    page = check(text, title)
    expect(page.locator("#label")).to_be_visible()
    expect(page.get_by_label("Text of a post")).to_have_value(text)
    expect(page.get_by_label("Headline")).to_have_value(title)
    expect(page.locator("b")).to_have_count(0)
