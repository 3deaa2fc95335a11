from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from playwright.sync_api import expect
from sklearn.metrics import confusion_matrix

from assay import Item
from assay.arrays import sigmoid
from assay.bundle import DEFAULT_BUNDLE, read_manifest
from assay_training.data import Example
from assay_training.evaluation import Evaluation, differences
from assay_training.report import page as report
from tests.programs import assay
from tests.samples import POST, labelled_rows, write_rows

MARKUP = '</blockquote><b>bold</b><img src="x"> $\\frac{$'


@pytest.fixture
def out(tmp_path):
    return tmp_path / "report.html"


@pytest.fixture
def visit(browser, out):
    """On a phone's screen, the page must fit, ask for nothing and break no rule of its policy."""
    page = browser.new_page(viewport={"width": 360, "height": 700})
    events = []
    page.on("console", lambda message: events.append(message.text))
    page.on("request", lambda request: events.append(request.url))

    def visit():
        page.goto(out.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        expect(page.locator("script")).to_have_count(0)
        return page

    yield visit
    page.close()
    assert events == [out.as_uri()]


def made_up(count, experts=2, every=3):
    """The last expert is deferred, and runs on a tenth of the rows."""
    random = np.random.default_rng(0)
    labels = (np.arange(count) % every == 0).astype(np.intp)
    kinds = [
        Example(Item(text=text), text.startswith("miracle"), None, None, Path("rows.jsonl"))
        for text in ("council report", "miracle cure")
    ]
    scores, *opinions = sigmoid(random.normal(2 * labels - 1, size=(experts + 1, count)))
    opinions[-1][count // 10 :] = np.nan
    manifest = read_manifest(DEFAULT_BUNDLE)
    specs = {f"{'long' * 15}{n}": manifest.experts["ngram"] for n in range(experts - 1)}
    specs["encoder"] = manifest.experts["encoder"]
    return Evaluation(
        manifest=replace(manifest, experts=specs),
        rows=[kinds[label] for label in labels],
        labels=labels,
        scores=scores,
        given=np.array(manifest.policy("post").thresholds.labels(scores)),
        experts=dict(zip(specs, opinions, strict=True)),
        text_alone=scores,
        author_alone=scores,
        unlabelled_rows=0,
    )


def write(out, *evaluations):
    bundles = [report.Bundle(evaluation, Path(MARKUP), 0) for evaluation in evaluations]
    report.write(out, bundles, differences(evaluations), report.Reading([Path("-")], None, 0))


def test_the_command_writes_a_page_on_which_markup_stays_text(visit, out, tmp_path):
    rows = labelled_rows(120) + labelled_rows(30, seed=1, authors=False)
    rows += [{"id": MARKUP, "text": f"{POST['text']} {MARKUP}", "label": "real"}]
    rows += [{"text": "?", "label": "fake"}, {"text": "This has no label"}]
    result = assay("evaluate", write_rows(tmp_path / "<b>.jsonl", rows), "--report", out)
    page = visit()
    [accuracy] = (line.split()[1] for line in result.stdout.splitlines() if "accuracy" in line)
    expect(page.locator("#figures td").first).to_contain_text(f"{float(accuracy):.3f}")
    expect(page.locator("blockquote", has_text=MARKUP)).to_have_count(1)
    expect(page.locator("b, img")).to_have_count(0)
    expect(page.locator(".warning")).to_contain_text("Unscored: 1 row (1 labelled fake)")
    expect(page.locator(".experts tbody", has_text="social")).to_contain_text("120 rows of 152")
    expect(page.locator(".words").first).to_contain_text("hoax")
    expect(page.locator("main")).to_contain_text("Left out: 1 row")
    for name in "ROC", "Precision and recall", "Lift", "Calibration":
        expect(page.get_by_role("img", name=f"{name} plot").locator("svg")).to_be_visible()


def test_a_deferred_expert_stands_beside_the_ensemble_on_its_own_rows(visit, out):
    found = made_up(300)
    write(out, found)
    page = visit()
    right = (found.scores >= 0.5) == found.labels
    panel = page.locator(".experts tbody", has_text="encoder")
    expect(panel).to_contain_text("On only 30 rows of 300, 10 labelled fake: the hardest")
    expect(panel.locator(".lead td").first).to_contain_text(f"{right[:30].mean():.3f}")
    expect(page.locator("#figures tr").last).to_contain_text("always “real” 0.667")
    expect(page.locator(".legend")).not_to_contain_text("encoder")
    cells = page.locator(".matrix").first.locator("td").all_inner_texts()
    expected = confusion_matrix(found.labels, found.scores >= 0.5, labels=[1, 0])
    assert [int(cell.split()[0]) for cell in cells] == expected.ravel().tolist()


def test_bundles_of_one_name_are_told_apart_and_found_equal(visit, out):
    write(out, made_up(200), made_up(200))
    page = visit()
    name = made_up(1).manifest.model
    expect(page.locator("#figures .lead th")).to_have_text([f"1: {name}", f"2: {name}"])
    expect(page.locator("main")).to_contain_text("Every difference is within noise")
    expect(page.locator("dl")).to_contain_text(MARKUP)


@pytest.mark.parametrize(("count", "plots"), [(1, 0), (100, 1)])
def test_rows_of_one_label_get_only_what_they_can_give(visit, out, count, plots):
    write(out, made_up(count, every=1), made_up(count, every=1))
    page = visit()
    expect(page.locator(".warning")).to_contain_text("Every row is labelled fake")
    expect(page.locator("#figures .lead td").last).to_have_text("n/a")
    expect(page.locator("figure")).to_have_count(plots)


def test_many_rows_and_experts_make_a_small_page(visit, out):
    write(out, made_up(100_000, experts=30))
    assert out.stat().st_size < 300_000
    expect(visit().locator(".legend li")).to_contain_text(["Ensemble", "29 experts", "Chance"])
