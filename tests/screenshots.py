"""Remakes the pictures in docs/console.md, from made-up posts: `make screenshots`."""

import io
import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace
from PIL import Image
from playwright.sync_api import sync_playwright

from assay import Scorer
from assay_server.moderation.examples import ITEMS
from assay_store import decisions, intake
from assay_store.database import Database
from assay_store.records import Actor, Sighting
from tests.callers import account, log_in_browser
from tests.programs import post, serving

_FOLDER = Path(__file__).parents[1] / "docs" / "images"
_WIDE, _NARROW = {"width": 1280, "height": 800}, {"width": 380, "height": 800}
_REPORTS = {
    "My uncle has stopped taking his tablets because of this.": ITEMS[3].text,
    "It is going round the parents' group.": "Exampleton's school will be sold on Friday.",
}


def fill(database, url):
    items = [replace(item, author=item.author and _with_id(item.author)) for item in ITEMS]
    items.append(replace(items[1], text=items[0].text.replace("two", "three"), author=None))
    verdicts = Scorer.load(device="cpu").score(items)
    sightings = [
        Sighting("stream", f"item:{number}", item, verdict)
        for number, (item, verdict) in enumerate(zip(items, verdicts, strict=True))
    ]
    first, *_ = intake.store(database, sightings)
    decisions.add_note(database, Actor("bob"), first, "It names no doctor and no study.")
    for comment, text in _REPORTS.items():
        post(f"{url}/v1/reports", {"text": text, "comment": comment})


def shoot(page, path):
    page.wait_for_load_state("networkidle")
    # A palette makes the file less than half the size.
    Image.open(io.BytesIO(page.screenshot())).convert("RGB").quantize().save(path, optimize=True)


def main(folder):
    folder.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as home,
        closing(Database.open(Path(home) / "assay.db")) as database,
        serving("--device", "cpu", "--db", database.name) as url,
        sync_playwright() as playwright,
    ):
        account(database, "ann", "admin")
        fill(database, url)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport=_WIDE)
        log_in_browser(page, url)
        shoot(page, folder / "queue.png")
        page.emulate_media(color_scheme="dark")
        with page.expect_navigation():
            page.keyboard.press("n")
        shoot(page, folder / "case-dark.png")
        page.emulate_media(color_scheme="light")
        page.set_viewport_size(_NARROW)
        with page.expect_navigation():
            page.keyboard.press("1")
        shoot(page, folder / "case-narrow.png")


def _with_id(author):
    return replace(author, id=author.screen_name)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else _FOLDER)
