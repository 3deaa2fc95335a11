import io
import pickle
import shutil
import zipfile

import pytest
import sqlalchemy as sql
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from assay import Item
from assay.bundle import DEFAULT_BUNDLE, file_hash, read_manifest
from assay.errors import BundleError
from assay.scorer import LoadOptions
from assay_store import audit
from assay_store.bundles import archives, folders, lineup, registry
from assay_store.bundles.overview import overview
from assay_store.bundles.tables import bundles, chunks
from assay_store.errors import ConflictError, NotFoundError
from tests.bundles import model_of, write_manifest, zipped
from tests.cases import CLAIM


def row_counts(database):
    with database.reading() as connection:
        return [connection.scalar(sql.select(sql.func.count(t.c[0]))) for t in (bundles, chunks)]


@pytest.fixture
def copy(first, tmp_path):
    return shutil.copytree(first, tmp_path / "copy")


def test_a_registered_bundle_needs_its_folder_no_longer(database, copy, small, home):
    model = registry.register(database, "ann", copy).model
    assert registry.register(database, "bob", copy).who == "ann"
    shutil.rmtree(copy)
    loaded = registry.load(database, model, LoadOptions("cpu"))
    assert loaded.score([Item(text=CLAIM)]) == small.score([Item(text=CLAIM)])
    assert not list((home / "unpacked").iterdir())


@pytest.mark.parametrize(("name", "cause"), [("float.onnx", "Protobuf"), ("table.npz", "pickled")])
def test_a_bundle_that_does_not_load_is_refused_and_leaves_nothing(database, copy, name, cause):
    (model := copy / "ngram" / name).write_bytes(pickle.dumps("no model"))
    write_manifest(copy, replace(read_manifest(copy), files={f"ngram/{name}": "0" * 64}))
    with pytest.raises(BundleError, match="does not match its hash"):
        registry.register(database, "ann", copy)
    write_manifest(copy, replace(read_manifest(copy), files={f"ngram/{name}": file_hash(model)}))
    with pytest.raises(BundleError, match=cause):
        registry.register(database, "ann", copy)
    assert row_counts(database) == [0, 0]


@pytest.mark.parametrize("name", ["../own.txt", "{outside}", "a/../../own.txt", "a\\b", "a\0", ""])
def test_a_manifest_cannot_name_a_file_outside_its_bundle(sqlite, copy, tmp_path, name):
    (outside := tmp_path / "own.txt").write_text("not of the bundle")
    manifest = read_manifest(copy)
    files = manifest.files | {name.format(outside=outside): file_hash(outside)}
    write_manifest(copy, replace(manifest, files=files))
    with pytest.raises(BundleError, match="not a file of its own"):
        registry.register(sqlite, "ann", copy)
    with pytest.raises(BundleError, match="not a file of its own"):
        archives.register(sqlite, "ann", io.BytesIO(zipped(copy)))


def test_of_a_zip_only_the_listed_files_are_unpacked_within_a_limit(first, tmp_path, monkeypatch):
    archive = io.BytesIO(zipped(first, "my-model/"))
    with zipfile.ZipFile(archive, "a") as more:
        more.writestr("my-model/../stray.txt", "stray")
    archives.unzip(archive, tmp_path / "out")
    written = {path.name for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {"manifest.json", *(path.name for path in (first / "ngram").iterdir())}
    monkeypatch.setattr(folders, "MAX_BUNDLE_BYTES", 1_000)
    with pytest.raises(BundleError, match="larger than"):
        archives.unzip(archive, tmp_path / "again")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 120), st.integers(0, 255)), max_size=6))
def test_a_damaged_zip_is_refused_with_a_reason(sqlite, changes):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("manifest.json"), '{"format_version": 1}')
    damaged = bytearray(buffer.getvalue())
    for position, value in changes:
        damaged[position] = value
    with pytest.raises(BundleError) as refusal:
        archives.register(sqlite, "ann", io.BytesIO(damaged))
    assert "unpacked" not in str(refusal.value)


def test_promotions_stack_and_every_step_is_in_the_audit_log(database, first, second):
    one, two = (registry.register(database, "ann", folder).model for folder in (first, second))
    lineup.promote(database, "ann", one)
    assert lineup.set_shadow(database, "ann", two).shadow == two
    for refused in (
        lambda: lineup.remove(database, "ann", one),
        lambda: lineup.remove(database, "ann", two),
        lambda: lineup.set_shadow(database, "ann", one),
        lambda: lineup.roll_back(database, "ann", two),
    ):
        with pytest.raises(ConflictError):
            refused()
    assert lineup.promote(database, "ann", two) == lineup.Lineup((one, two), None)
    assert lineup.promote(database, "ann", two).promoted == (one, two)
    assert lineup.roll_back(database, "bob", two).live == one
    lineup.promote(database, "ann", two)
    lineup.remove(database, "ann", one)
    assert lineup.roll_back(database, "ann", None).live is None
    lineup.remove(database, "ann", two)

    assert (overview(database).bundles, row_counts(database)) == ([], [0, 0])
    with pytest.raises(NotFoundError):
        lineup.promote(database, "ann", model_of(first))
    logged = audit.entries(database, audit.AuditFilter())[::-1]
    assert [(entry.action, entry.model) for entry in logged[1:6]] == [
        ("register_bundle", two),
        ("promote_bundle", one),
        ("start_shadow", two),
        ("promote_bundle", two),
        ("roll_back_bundle", two),
    ]
    assert (logged[5].who, logged[5].detail) == ("bob", {"restores": one})


@pytest.mark.parametrize("location", ["../../../own.bin", "{home}/own.bin"])
def test_a_graph_cannot_take_its_weights_from_outside_its_bundle(sqlite, copy, home, location):
    import onnx
    from onnx import numpy_helper

    path = copy / "ngram/float.onnx"
    graph = onnx.load(DEFAULT_BUNDLE / "profile/float.onnx")
    for weights in graph.graph.initializer:
        weights.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights), weights.name))
    onnx.save(graph, path, save_as_external_data=True, location="own.bin", size_threshold=200)
    shutil.move(copy / "ngram/own.bin", home)
    graph = onnx.load(path, load_external_data=False)
    for entry in (entry for weights in graph.graph.initializer for entry in weights.external_data):
        if entry.key == "location":
            entry.value = location.format(home=home)
    path.write_bytes(graph.SerializeToString())
    write_manifest(copy, replace(read_manifest(copy), files={"ngram/float.onnx": file_hash(path)}))
    with pytest.raises(BundleError, match="External data path"):
        archives.register(sqlite, "ann", io.BytesIO(zipped(copy)))
