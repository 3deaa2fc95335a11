import re

from playwright.sync_api import expect

from assay_store import decisions
from assay_store.dashboard.trends import trends
from tests.bundles import model_of, zipped
from tests.callers import account, log_in_browser
from tests.cases import ANN, CLAIM, stored
from tests.programs import get, post, serving, wait_until
from tests.samples import HARMLESS


def test_an_admin_registers_promotes_and_rolls_back_and_reads_the_dashboard(
    browser, sqlite, first, second
):
    account(sqlite, "root", "admin")
    decisions.decide(sqlite, ANN, stored(sqlite, HARMLESS[0]), "satire")
    page, complaints = browser.new_page(viewport={"width": 380, "height": 800}), []
    page.on("pageerror", complaints.append)
    page.on("console", lambda line: "Content Security" in line.text and complaints.append(line))

    def press(name):
        page.get_by_role("button", name=re.compile(f"^{name}")).click()

    def upload(data):
        file = {"name": "bundle.zip", "mimeType": "application/zip", "buffer": data}
        page.get_by_label("A zip of its folder").set_input_files(file)
        press("Register")

    with serving("--device", "cpu", "--model", first) as url:
        post(f"{url}/v1/score/batch", {"items": [{"text": text} for text in (CLAIM, *HARMLESS)]})
        log_in_browser(page, url, "root")
        page.goto(f"{url}/models")
        upload(b"no zip")
        expect(page.get_by_role("status")).to_contain_text("cannot unpack it as a zip")
        upload(zipped(second, "my-model/"))
        press("Compare")
        expect(page.get_by_text("Too few held-out cases")).to_be_visible(timeout=30_000)
        press("Promote")
        wait_until(lambda: model_of(second) in get(f"{url}/readyz")[1])
        page.goto(f"{url}/models")
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
        press("Roll back")
        wait_until(lambda: model_of(first) in get(f"{url}/readyz")[1])
        with page.expect_download() as download:
            page.get_by_role("link", name="Download CSV").click()
        assert HARMLESS[0] in download.value.path().read_text("utf-8-sig")

        wait_until(lambda: trends(sqlite, "week").total.scored)
        page.goto(f"{url}/dashboard")
        page.get_by_text("Numbers: Volume").click()
        cells = page.get_by_role("region", name="Volume").get_by_role("cell")
        assert sum(map(int, cells.all_inner_texts())) == 1 + len(HARMLESS)
        page.get_by_label("Flag from").fill("0.2")
        press("Preview")
        expect(page.get_by_text("is not known")).to_be_visible()
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert complaints == []
