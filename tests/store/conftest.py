import time

import pytest


@pytest.fixture
def wait(monkeypatch):
    """Moves the clock on by some seconds."""

    def move(seconds):
        before = time.time
        monkeypatch.setattr(time, "time", lambda: before() + seconds)

    return move
