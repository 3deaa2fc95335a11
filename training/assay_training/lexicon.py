"""Writes the stop words and lemmas that stems need, so that scoring downloads nothing."""

import os
from pathlib import Path

import msgspec
from simplemma.strategies.dictionaries import DefaultDictionaryFactory
from Stemmer import Stemmer

from assay.errors import InputError
from assay.features.stems import LEXICON_FILE, WORD, Lexicon, StemSequence, Terms


def write_lexicon(features: Terms | StemSequence, folder: Path) -> None:
    lexicon = Lexicon(
        frozenset(_stop_words() if features.stop_words else ()),
        _lemmas() if features.lemmas else {},
    )
    (folder / LEXICON_FILE).write_bytes(msgspec.json.encode(lexicon, order="sorted"))


def _stop_words() -> list[str]:
    import nltk  # noqa: PLC0415  It takes a second, and most recipes do without it.

    if folder := os.environ.get("ASSAY_DATA"):
        nltk.data.path.append(str(Path(folder, "nltk_data").resolve()))
    try:
        return list(nltk.corpus.stopwords.words("english"))
    except LookupError as error:
        raise InputError(
            "this recipe needs NLTK's stop words. Get them with `python -m nltk.downloader "
            "stopwords`, or set NLTK_DATA to a folder that has them"
        ) from error


def _lemmas() -> dict[str, str]:
    """Only those that stemming would miss, such as "mice" and "ran"."""
    stem = Stemmer("porter").stemWord
    return {
        word: lemma.lower()
        for word, lemma in DefaultDictionaryFactory().get_dictionary("en").items()
        if word.islower() and WORD.fullmatch(word) and stem(word) != stem(lemma.lower())
    }
