import json
import random
import re
import shutil
from datetime import UTC
from itertools import product

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from assay import Author, Item, Scorer
from assay.arrays import logit
from assay.bundle import DEFAULT_BUNDLE, FORMAT_VERSION
from assay.ensemble import Ensemble
from assay.errors import BundleError, InputError
from assay.expert import Expert
from assay.limits import BATCH_ITEMS
from tests.bundles import write_bundle
from tests.samples import HARMLESS, PARAGRAPHS, POST, labelled_rows

ALARMING = msgspec.convert(POST, Item)
counts = st.none() | st.integers(0, 2**53)
moments = st.none() | st.datetimes(timezones=st.none() | st.just(UTC))
authors = st.builds(
    Author,
    screen_name=st.none() | st.text(max_size=20),
    followers=counts,
    friends=counts,
    statuses=counts,
    listed=counts,
    verified=st.none() | st.booleans(),
    created_at=moments,
    description=st.none() | st.text(max_size=20),
)
items = st.builds(
    Item,
    text=st.text(st.characters(), max_size=60) | st.sampled_from([POST["text"], *PARAGRAPHS]),
    title=st.none() | st.text(max_size=20),
    created_at=moments,
    author=st.none() | authors,
)


def mixtures():
    """Texts of every degree between alarming and calm."""
    words = [*POST["text"].split(), *PARAGRAPHS[0].split()]
    rng = random.Random(0)
    return [" ".join(rng.sample(words, 8)) for _ in range(300)]


def test_the_shipped_bundle_tells_an_alarming_post_from_a_calm_one(scorer):
    alarming, calm = scorer.score([ALARMING, Item(id=2**70, text=PARAGRAPHS[0])])
    assert (alarming.id, alarming.label) == ("17", "flagged")
    assert (calm.id, calm.label) == (str(2**70), "clear")
    assert None not in (alarming.experts[name] for name in ("ngram", "social", "profile"))
    assert (calm.experts["social"], calm.experts["profile"]) == (None, None)


@pytest.mark.parametrize("unit", [".", "ha", "🙂", " lol", " so tired"])
def test_repetition_does_not_make_a_text_alarming(scorer, unit):
    few, many = scorer.score([Item(text=f"so tired {unit * count}") for count in (8, 500)])
    assert many.experts["ngram"] == pytest.approx(few.experts["ngram"])
    assert many.label == "clear"


def test_the_shipped_bundle_is_at_most_40_mb():
    assert sum(path.stat().st_size for path in DEFAULT_BUNDLE.rglob("*")) <= 40_000_000


@given(st.lists(items, max_size=6))
def test_any_item_gets_the_same_sound_verdict_alone_and_in_a_batch(scorer, batch):
    for item, together in zip(batch, scorer.score(batch), strict=True):
        [alone] = scorer.score([item], explain=True)
        assert together.label == alone.label
        assert together.score == pytest.approx(alone.score, abs=1e-5)
        assert (alone.score is None) if alone.label == "unscored" else (0 <= alone.score <= 1)
        assert all(0 <= a < b <= len(item.text) for r in alone.reasons for a, b in r.spans)


@pytest.mark.parametrize("threads", [1, 3])
def test_verdicts_keep_their_order_across_batches_kinds_and_threads(tmp_path, monkeypatch, threads):
    monkeypatch.setenv("TOKENIZERS_PARALLELISM", "true")  # Or loading would set it for good.
    scorer = Scorer.load(write_bundle(tmp_path, "small"), threads=threads)
    texts = ["a post", "", "an article " * 200]
    many = (Item(id=number, text=texts[number % 3]) for number in range(BATCH_ITEMS + 5))
    assert [v.id for v in scorer.score(many)] == [str(n) for n in range(BATCH_ITEMS + 5)]


def test_a_scorer_needs_a_thread():
    with pytest.raises(InputError, match="threads: expected 1 or more"):
        Scorer.load(threads=0)


@given(authors, st.sampled_from(HARMLESS))
def test_no_author_gets_a_harmless_sentence_flagged(scorer, author, text):
    [verdict] = scorer.score([replace(ALARMING, text=text, author=author)])
    assert verdict.label in ("clear", "uncertain")


def test_a_budget_of_false_alarms_moves_the_thresholds_and_names_another_model(scorer):
    strict, same, loose = (Scorer.load(false_alarms=share) for share in (0.001, 0.012, 0.05))
    assert (same.model, same.manifest.false_alarms) == (scorer.model, 0.01)
    assert len({strict.model, same.model, loose.model}) == 3
    posts = [Item(text=text) for text in mixtures()]
    few, some, many = (
        {n for n, verdict in enumerate(one.score(posts)) if verdict.label == "flagged"}
        for one in (strict, same, loose)
    )
    assert few < some < many


@pytest.mark.parametrize("share", [0, 1, 5, -0.01, float("nan")])
def test_a_budget_that_the_bundle_cannot_keep_is_refused(share):
    with pytest.raises(InputError, match=r"a share from 0\.001 to 0\.1"):
        Scorer.load(false_alarms=share)


@pytest.mark.parametrize("expert", ["ngram", "encoder"])
def test_a_long_article_is_judged_on_more_than_its_opening(scorer, expert):
    opening = " ".join(PARAGRAPHS * 8)
    endings = [opening, " ".join([POST["text"]] * 50)]
    articles = [Item(text=f"{opening} {ending}") for ending in endings]
    calm, alarming = scorer.ensemble.experts[expert].logits(articles)
    assert alarming > calm + 1


def test_the_encoder_runs_only_where_the_cheap_experts_are_in_doubt(scorer):
    words = POST["text"].split()
    texts = [" ".join([*words[:n], PARAGRAPHS[0][:m]]) for n in range(15) for m in (5, 40, 120)]
    gate = scorer.manifest.policy("post").combiner
    verdicts = scorer.score(Item(text=text) for text in texts)
    cheap = gate.cheap.combine({"ngram": logit([v.experts["ngram"] for v in verdicts])})
    ran = [verdict.experts["encoder"] is not None for verdict in verdicts]
    assert ran == ((gate.doubt[0] < cheap) & (cheap < gate.doubt[1])).tolist()
    assert 0 < sum(ran) < len(ran)


def test_an_author_shifts_a_score_but_only_the_text_gets_a_post_flagged(scorer):
    texts = mixtures()
    alone = scorer.score(Item(text=text) for text in texts)
    authored = scorer.score((replace(ALARMING, text=text) for text in texts), explain=True)
    changes = {(a.label, b.label) for a, b in zip(alone, authored, strict=True)}
    assert ("clear", "uncertain") in changes
    assert {before for before, after in changes if after == "flagged"} == {"flagged"}
    for before, after in zip(alone, authored, strict=True):
        said = [reason.message for reason in after.reasons if reason.type == "author"]
        assert all(re.search(f" {before.score:.2f}.* {after.score:.2f}", one) for one in said)


def newer(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["format_version"] = FORMAT_VERSION + 1
    (folder / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "manifest.json").unlink(), "is not a bundle"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "damaged"),
        (lambda folder: (folder / "encoder/weights.bin").write_text("x"), "does not match"),
        (lambda folder: (folder / "social/float.onnx").unlink(), "social/float.onnx is missing"),
        (newer, "Upgrade Assay"),
    ],
)
def test_a_bundle_that_cannot_be_used_says_why(bundle, tmp_path, damage, message):
    folder = shutil.copytree(bundle, tmp_path / "copy")
    damage(folder)
    with pytest.raises(BundleError, match=message):
        Scorer.load(folder)


def test_a_trained_bundle_beats_each_side_alone_on_new_rows(bundle):
    rows = labelled_rows(600, seed=1)
    labels = np.array([row["label"] == "fake" for row in rows])
    verdicts = Scorer.load(bundle).score(msgspec.convert(rows, list[Item]))

    def accuracy(scores):
        return np.mean((np.array(scores) >= 0.5) == labels)

    alone = [accuracy([v.experts[name] for v in verdicts]) for name in ("ngram", "social")]
    assert accuracy([verdict.score for verdict in verdicts]) > max(alone) > 0.85


def test_the_encoder_reads_a_flagged_post_once_though_it_is_also_judged_without_its_author(scorer):
    encoder, passages = scorer.ensemble.experts["encoder"], []

    def counting(items):
        passages.extend(items)
        return encoder.extract(items)

    counted = Expert(encoder.spec, counting, encoder.predict)
    ensemble = Ensemble({**scorer.ensemble.experts, "encoder": counted})
    claims = product(["Garlic", "Bleach", "Hot tea"], ["cures", "spreads"], ["cancer", "monkeypox"])
    items = [Item(text=" ".join(claim), author=Author(followers=12)) for claim in claims]
    policy = scorer.manifest.policy("post")
    scores, opinions = ensemble.judge(items, policy)
    assert (scores[~np.isnan(opinions["encoder"])] >= policy.thresholds.flagged).any()
    assert len(passages) == len(set(passages))
