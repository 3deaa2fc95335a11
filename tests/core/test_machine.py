import os

import pytest

from assay import machine


@pytest.fixture
def confine(tmp_path, monkeypatch):
    def write(own, files):
        for name, text in {"own": own, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    monkeypatch.setattr(machine, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64)
    return write


@pytest.mark.parametrize(
    ("own", "files", "cores"),
    [
        ("0::/", {}, 64),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/", {"cpu.max": "250000 100000"}, 2),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/a/b", {"a/cpu.max": "300000 100000", "a/b/cpu.max": "800000 100000"}, 3),
        ("2:cpu,cpuacct:/x", {"cpu/cpu.cfs_quota_us": 400000, "cpu/cpu.cfs_period_us": 100000}, 4),
        ("2:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, 64),
    ],
)
def test_the_smallest_quota_sets_the_cores(confine, own, files, cores):
    confine(own, files)
    assert machine.usable_cores() == cores


@pytest.mark.parametrize(
    ("own", "files"),
    [
        ("0::/a", {"memory.max": 1 << 20, "a/memory.max": "max"}),
        ("4:memory:/x", {"memory/memory.limit_in_bytes": 1 << 20}),
    ],
)
def test_a_limit_sets_the_memory(confine, own, files):
    assert machine.usable_memory() > 1 << 28
    confine(own, files)
    assert machine.usable_memory() == 1 << 20
