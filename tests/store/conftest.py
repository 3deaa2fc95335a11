import time

import pytest

from assay_store import leads, postings


@pytest.fixture
def small_blocks(monkeypatch):
    """So that a few items fill a block of the search index, and a run of bands."""
    monkeypatch.setattr(postings, "BLOCK_TERMS", 35)
    monkeypatch.setattr(leads, "RUN_BANDS", 7)


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on by some seconds."""

    def move(seconds):
        before = time.time
        monkeypatch.setattr(time, "time", lambda: before() + seconds)

    return move
