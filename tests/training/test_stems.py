import gzip
import random
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay import Item
from assay.errors import InputError
from assay.features import StemSequence, Terms
from assay.features.bag import Glove
from assay.features.stems import Lexicon
from assay_training.feature_work import identity
from assay_training.glove import fit_vectors, read_vectors
from assay_training.lexicon import write_lexicon
from tests.samples import PARAGRAPHS

PLAIN = Lexicon(frozenset({"the"}), {})
VECTORS = "the 9 9\nrunning 1 2\n, 8 8\n. . . 7 7\nrun 3 4\nCats 5 6\n"


def ids(*stems):
    return [zlib.crc32(stem.encode()) for stem in stems]


def test_stop_words_go_and_words_become_lemmas_and_then_stems(data, tmp_path):
    features = StemSequence(lemmas=True)
    write_lexicon(features, tmp_path)
    items = [Item(text="The mice RAN, and weren't generalising!"), Item(text="of the")]
    tensors = features.extractor(tmp_path)(items).tensors
    assert tensors["input_ids"].tolist() == [ids("mous", "run", "generalis"), [0, 0, 0]]
    assert tensors["attention_mask"].sum(axis=1).tolist() == [3, 1]


def test_the_stems_are_those_of_nltks_original_porter_algorithm():
    from nltk.stem import PorterStemmer

    words = [word for word in " ".join(PARAGRAPHS).lower().split() if word.isalpha()]
    stem = PorterStemmer(PorterStemmer.ORIGINAL_ALGORITHM).stem
    assert Lexicon(frozenset(), {}).ids(words) == {word: ids(stem(word))[0] for word in words}


def test_missing_stop_words_are_an_error_with_the_remedy(tmp_path, monkeypatch):
    import nltk
    from nltk.corpus.reader import WordListCorpusReader
    from nltk.corpus.util import LazyCorpusLoader

    monkeypatch.delenv("ASSAY_DATA", raising=False)
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    unloaded = LazyCorpusLoader("stopwords", WordListCorpusReader, ".*")
    monkeypatch.setattr(nltk.corpus, "stopwords", unloaded)
    with pytest.raises(InputError, match=r"nltk\.downloader stopwords"):
        write_lexicon(Terms(), tmp_path)


@pytest.fixture(scope="module")
def trigrams(tmp_path_factory):
    features, folder = Terms(stop_words=False, longest=3), tmp_path_factory.mktemp("terms")
    write_lexicon(features, folder)
    return features.extractor(folder)


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=6), min_size=1, max_size=5))
def test_a_bag_counts_the_runs_of_its_own_text_alone(trigrams, texts):
    tensors = trigrams([Item(text=" ".join(words)) for words in texts]).tensors
    for row, words in enumerate(texts):
        runs = [tuple(words[at : at + n]) for n in (1, 2, 3) for at in range(len(words) - n + 1)]
        assert sorted(tensors["counts"][tensors["rows"] == row]) == sorted(
            map(runs.count, set(runs))
        )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", VECTORS.encode()),
        ("windows.txt", VECTORS.replace("\n", " \r\n\r\n").encode("utf-8-sig")),
        ("fasttext.vec", f"6 2\n{VECTORS}".encode()),
        ("glove.txt.gz", gzip.compress(VECTORS.encode(), mtime=0)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_stem_gets_the_vector_of_its_first_word_in_a_file(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    keys, table = read_vectors(tmp_path / name, PLAIN, 10)
    found = dict(zip(keys.tolist(), table[:-1].tolist(), strict=True))
    assert found == dict(zip(ids("run", "cat"), [[1, 2], [5, 6]], strict=True))


@pytest.mark.parametrize(
    "content", [b"a 1 2\nb 1\n", b"a 1 2\nb 1 x\n", b"a 1 2\nb nan 1\n", b"\nPK\x03\x04\xff"]
)
def test_a_line_that_is_not_a_vector_is_named(tmp_path, content):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(InputError, match="line 2: expected a word and then its numbers"):
        read_vectors(tmp_path / "vectors", PLAIN, 10)


def test_saved_work_depends_on_the_content_of_a_file_of_vectors(tmp_path):
    features = Terms(weighting="glove", glove=Glove(str(path := tmp_path / "glove.txt")))
    with pytest.raises(InputError, match="does not exist"):
        identity(features)
    path.write_text("a 1 2")
    before = identity(features)
    path.write_text("a 1 3")
    assert identity(features) != before


def test_fitted_vectors_are_closest_for_words_of_one_topic():
    rng = random.Random(0)
    texts = [rng.choices(range(1 + n % 3 * 10, 11 + n % 3 * 10), k=20) for n in range(150)]
    keys, table = fit_vectors(texts, Terms(weighting="glove", glove=Glove(size=8)))
    distances = np.linalg.norm(table[:-1, None] - table[:-1], axis=2)
    same_topic = (keys[:, None] - 1) // 10 == (keys - 1) // 10
    assert distances[same_topic].max() < distances[~same_topic].min()
