import json
import os
import subprocess
import sys

import msgspec
import pytest
from msgspec.structs import replace

from assay.bundle import DEFAULT_BUNDLE, MANIFEST_FILE, DataFile, file_hash, read_manifest
from tests.programs import ASSAY, assay
from tests.samples import labelled_rows, write_rows


@pytest.fixture
def rows(tmp_path):
    return write_rows(tmp_path / "rows.jsonl", labelled_rows(80))


@pytest.fixture
def contrary(tmp_path, rows):
    """The default bundle with its experts turned round, which claims to be trained on `rows`."""
    folder = tmp_path / "my other model"
    folder.mkdir()
    for path in DEFAULT_BUNDLE.iterdir():
        if path.name != MANIFEST_FILE:
            (folder / path.name).symlink_to(path)
    manifest = read_manifest(DEFAULT_BUNDLE)
    manifest = replace(
        manifest,
        experts={name: replace(e, scale=-e.scale) for name, e in manifest.experts.items()},
        training_data=(DataFile(rows.name, file_hash(rows), 80, 0),),
    )
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.encode(manifest))
    return folder


def without(modules, *args):
    code = f"import sys; sys.modules.update(dict.fromkeys({modules})); import assay_cli.main as m"
    command = [sys.executable, "-c", f"{code}; m.main()", *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_one_bundle_gives_one_object_and_may_be_named_by_the_environment(rows, contrary):
    result = assay(
        "evaluate", rows, "--format", "json", env=os.environ | {"ASSAY_MODEL": str(contrary)}
    )
    found = json.loads(result.stdout)
    assert found["model"] == read_manifest(contrary).model
    assert found["false_negative_rate"] == pytest.approx(1 - found["recall"])
    assert "80 of these rows were used to make this model" in result.stderr


def test_several_bundles_give_a_list_with_differences_from_the_first(rows, contrary, tmp_path):
    models = "--model", DEFAULT_BUNDLE, "--model", contrary, "--model", DEFAULT_BUNDLE
    result = assay("evaluate", rows, *models, "--format", "json", "--report", tmp_path / "a.html")
    first, worse, same = json.loads(result.stdout)
    assert first["difference"] is None
    assert worse["difference"]["auc"]["value"] == pytest.approx(worse["auc"] - first["auc"])
    assert worse["difference"]["auc"]["within_noise"] is False
    assert all(gap["within_noise"] for gap in same["difference"].values())
    assert "used to make bundle 2" in result.stderr
    assert "80 of these rows were used" in (tmp_path / "a.html").read_text("utf-8")


def test_the_table_has_a_column_for_each_bundle_and_needs_no_extra(rows, contrary):
    extras = ["matplotlib", "scipy", "sklearn", "torch"]
    result = without(extras, "evaluate", rows, "--model", DEFAULT_BUNDLE, "--model", contrary)
    lines = [line.split() for line in result.stdout.splitlines()]
    assert lines[1] == ["model", *(read_manifest(b).model for b in (DEFAULT_BUNDLE, contrary))]
    assert (lines[-1][0], lines[-1][-1]) == ("auc", "worse")


def test_the_page_needs_only_the_report_extra(rows, tmp_path):
    out = tmp_path / "out.html"
    refused = without(["matplotlib"], "evaluate", rows, "--report", out)
    [line] = refused.stderr.splitlines()
    assert 'pip install ".[report]"' in line
    assert (refused.returncode, out.exists()) == (1, False)
    assert without(["scipy", "sklearn", "torch"], "evaluate", rows, "--report", out).returncode == 0
    assert out.exists()


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("absent/out.html", "cannot write"),
        (".", "cannot write"),
        ("-", "standard output"),
        ("rows.jsonl", "one of the input files"),
        ("link.html", "one of the input files"),
    ],
)
def test_a_bad_path_for_the_page_fails_before_any_work(out, message, rows, tmp_path):
    before = rows.read_bytes()
    (tmp_path / "link.html").hardlink_to(rows)
    result = assay("evaluate", rows, "--report", out, cwd=tmp_path)
    [line] = result.stderr.splitlines()
    assert message in line
    assert (result.returncode, rows.read_bytes()) == (1, before)


def test_the_page_may_not_replace_the_file_on_standard_input(rows):
    with rows.open("rb") as file:
        command = [*ASSAY, "evaluate", "-", "--report", rows]
        result = subprocess.run(command, stdin=file, capture_output=True, text=True, check=False)
    assert "one of the input files" in result.stderr


def test_a_failed_run_keeps_an_earlier_page_and_leaves_no_empty_one(tmp_path):
    (tmp_path / "old.html").write_text("earlier")
    for name in "old.html", "new.html":
        assert assay("evaluate", "-", "--report", tmp_path / name).returncode == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
