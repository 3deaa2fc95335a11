import pytest

from assay import Scorer
from assay_store import live
from tests.bundles import write_bundle


@pytest.fixture(scope="session")
def first(tmp_path_factory):
    return write_bundle(tmp_path_factory.mktemp("first"), "first")


@pytest.fixture(scope="session")
def second(tmp_path_factory):
    return write_bundle(tmp_path_factory.mktemp("second"), "second", flagged=0.7)


@pytest.fixture(scope="session")
def contrary(tmp_path_factory):
    return write_bundle(tmp_path_factory.mktemp("contrary"), "contrary", sign=-1)


@pytest.fixture(scope="session")
def small(first):
    return Scorer.load(first, "cpu")


@pytest.fixture(autouse=True)
def _quick_looks(monkeypatch):
    monkeypatch.setattr(live, "_SECONDS_BETWEEN_LOOKS", 0.05)
