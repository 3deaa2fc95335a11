"""Bundles that are quick to make and to load: the default bundle's n-gram expert alone."""

import io
import shutil
import zipfile

import msgspec
from msgspec.structs import replace

from assay.bundle import DEFAULT_BUNDLE, MANIFEST_FILE, Policy, Thresholds, read_manifest
from assay.combiners.vote import Vote


def write_bundle(folder, name, *, flagged=0.5, sign=1, budgets=True):
    """With a `sign` of -1, it scores everything the wrong way round."""
    default = read_manifest(DEFAULT_BUNDLE)
    ngram = default.experts["ngram"]
    by_budget = {0.001: Thresholds(0.8, 0.9), 0.1: Thresholds(0.1, 0.2)} if budgets else {}
    manifest = replace(
        default,
        name=name,
        experts={"ngram": replace(ngram, scale=sign * ngram.scale, offset=sign * ngram.offset)},
        policies={"post": Policy(Vote({"ngram": 1}), Thresholds(flagged / 2, flagged), by_budget)},
        languages=(),
        files={name: own for name, own in default.files.items() if name.startswith("ngram/")},
    )
    shutil.copytree(DEFAULT_BUNDLE / "ngram", folder / "ngram")
    write_manifest(folder, manifest)
    return folder


def write_manifest(folder, manifest):
    (folder / MANIFEST_FILE).write_bytes(msgspec.json.encode(manifest))


def model_of(folder):
    return read_manifest(folder).model


def zipped(folder, root=""):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in folder.rglob("*"):
            archive.write(path, root + path.relative_to(folder).as_posix())
    return buffer.getvalue()
