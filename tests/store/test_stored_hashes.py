"""Databases hold these results. If a change or an upgrade alters one, old rows stop matching new
items: rulings lapse, cases split or search misses. It then needs a migration, or an older pin."""

from assay import Item
from assay.copies import copy_key, copy_words, digest
from assay_store import search, similarity

TEXT = (
    "RT @doc: D\u043ectors aren't saying 1,500 generously dying skies cured \u5927\u849c \u274c"
    " https://t.co/a"
)


def fingerprint(numbers):
    return digest(repr(numbers)).hex()


def test_the_copy_key_is_as_it_was():
    assert copy_key(Item(text=TEXT)).hex() == "3c3969377123028633f656e09324496e"


def test_the_minhash_bands_and_the_sketch_are_as_they_were():
    [(bands, sketch)] = similarity.signatures_of([copy_words(TEXT)])
    assert fingerprint([bands]) == "486e96d093b5d274c448217f2c77a22a"
    assert fingerprint(sketch) == "b0de068d94a8186221d3cbadc5de1099"


def test_the_stems_and_their_hashes_are_as_they_were():
    stems = "rt doc doctor arent say 1 500 generous die sky cure \u5927 \u849c".split()
    assert search.terms_of(TEXT) == list(map(search.hashed, stems))
    assert search.hashed("doctor") == 5999471025736825083
