"""From a tweet on Kafka, through a moderator's keyboard, to the verdict of the next copy."""

import itertools
import json

from playwright.sync_api import expect

from tests.callers import PASSWORD, account
from tests.consoles import tab
from tests.programs import post, serving, wait_until
from tests.samples import POST, TWEET
from tests.topics import Topics

COPY = f"@friend {POST['text'].upper().replace('A', chr(0x410))}!! https://t.co/abc"
DENIAL = f"It is not true: {POST['text']}"


def test_a_decision_by_keyboard_reaches_the_next_copy_of_a_tweet(
    kafka, browser, database, database_url
):
    topics, numbers = Topics(kafka), itertools.count(1)

    def verdict_of(text):
        number = next(numbers)
        topics.send([json.dumps(TWEET | {"id_str": str(number), "text": text}).encode()])
        return topics.verdicts(number)[-1]

    account(database, "ann")
    with (
        topics.job("--db", database_url),
        serving("--db", database_url) as url,
        tab(browser, url, database, name=None) as page,
    ):
        before = verdict_of(POST["text"])
        assert (before["label"], before["reasons"], before["evidence"]) == ("flagged", [], None)

        page.goto("/")
        expect(page.get_by_label("Name")).to_be_focused()
        page.keyboard.type("ann")
        page.keyboard.press("Tab")
        page.keyboard.type(PASSWORD)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        expect(page.get_by_role("link", name=POST["text"])).to_be_visible()
        with page.expect_navigation():
            page.keyboard.press("n")
        expect(page.get_by_text("You hold this case")).to_be_visible()
        with page.expect_navigation():
            page.keyboard.press("2")
        expect(page.get_by_role("button", name="Undo")).to_be_visible()

        streamed = wait_until(lambda: (found := verdict_of(COPY))["evidence"] and found)
        served = post(f"{url}/v1/score", {"text": COPY})
        denied = verdict_of(DENIAL)
    for verdict in (streamed, served):
        assert (verdict["label"], verdict["reasons"][0]["type"]) == ("clear", "moderator")
        assert verdict["score"] > 0.5
    assert "moderator" not in [reason["type"] for reason in denied["reasons"]]
