import math
import sys
from dataclasses import dataclass, replace

import pytest

from assay import Scorer
from assay.bundle import DEFAULT_BUNDLE
from assay.errors import BundleError
from assay_export import parity
from assay_export.parity import ParityError, check_parity
from assay_export.writer import write_bundle


@dataclass
class Drifted:
    """A model whose graph says something a little different from what it says."""

    model: object

    def predict(self, tensors):
        return self.model.predict(tensors) * 1.005

    def write_graphs(self, folder):
        self.model.write_graphs(folder)


def with_drift(fitted, name):
    return replace(fitted, models={**fitted.models, name: Drifted(fitted.models[name])})


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize("name", ["ngram", "social", "profile", "encoder"])
def test_parity_catches_a_small_drift_in_any_expert(fitted, bundle, name):
    with pytest.raises(ParityError, match=f"{name} float: largest difference"):
        check_parity(bundle, with_drift(fitted, name).scorer(), fitted.sample)


def test_rounded_graphs_that_change_labels_are_caught_and_left_out(
    fitted, bundle, monkeypatch, tmp_path
):
    load = parity.load_graph

    def damaged(folder, spec, form):
        graph = load(folder, spec, form)
        return lambda tensors: graph(tensors) + {"float": 0, "int8": 2, "half": math.nan}[form]

    monkeypatch.setattr(parity, "load_graph", damaged)
    with pytest.raises(ParityError, match=r"encoder int8: labels agreeing.*encoder half: labels"):
        check_parity(bundle, fitted.scorer(), fitted.sample)
    files = write_bundle(fitted, tmp_path).files
    assert [name for name in files if name.startswith("encoder/") and ".onnx" in name] == [
        "encoder/float.onnx"
    ]
    items = fitted.sample[:50]
    found = Scorer.load(tmp_path, "cpu").ensemble.experts["encoder"].logits(items)
    assert found == pytest.approx(
        fitted.scorer().ensemble.experts["encoder"].logits(items), abs=1e-4
    )


def test_a_failed_export_leaves_the_earlier_bundle_and_nothing_else(fitted, bundle):
    before, neighbours = contents(bundle), set(bundle.parent.iterdir())
    with pytest.raises(ParityError, match="no bundle was written"):
        write_bundle(with_drift(fitted, "ngram"), bundle)
    assert contents(bundle) == before
    assert set(bundle.parent.iterdir()) == neighbours


def test_exporting_again_replaces_a_bundle_with_the_same_bytes(fitted, bundle):
    before = contents(bundle)
    write_bundle(fitted, bundle)
    assert contents(bundle) == before


def test_a_folder_with_other_files_is_never_replaced(fitted, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    for out in (tmp_path, tmp_path / "thesis.txt"):
        with pytest.raises(BundleError, match=r"thesis\.txt"):
            write_bundle(fitted, out)
    assert (tmp_path / "thesis.txt").read_text() == "years of work"


def test_a_bundle_holds_no_pickle_training_text_or_local_path(fitted, bundle):
    for folder in (bundle, DEFAULT_BUNDLE):
        files = contents(folder)
        assert {path.suffix for path in files} <= {".json", ".md", ".onnx", ".bin", ".txt", ".npz"}
        secrets = [fitted.sample[0].text, sys.prefix, str(bundle.parent), "site-packages"]
        assert not [s for s in secrets for content in files.values() if s.encode() in content]


def test_the_card_names_the_model_and_its_data(bundle):
    card = (bundle / "MODEL_CARD.md").read_text()
    assert Scorer.load(bundle).model in card
    assert "| posts.jsonl | 900 | 0 |" in card
