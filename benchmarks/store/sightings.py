"""Made-up traffic, with the words and the authors' reach of real posts."""

import itertools
import random
import string
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from assay import Author, Item, Verdict
from assay.formats.files import read_items
from assay.verdict import Reason
from assay_store.records import Sighting

AUTHORS = 300_000
# The rest are new posts.
_ARTICLES, _REPORTS, _RETWEETS, _COPIES, _VARIANTS = itertools.accumulate(
    (0.005, 0.02, 0.14, 0.02, 0.015)
)
_VIRAL_AT_ONCE = 500
_REASON = Reason("wording", "Its wording is like that of posts found to be false.", ((0, 14),))


class Traffic:
    """Each text is a walk from word to word, along pairs that occur in the data."""

    def __init__(self, data: Path, seed: int = 0) -> None:
        files = [
            *sorted(data.glob("posts/*.jsonl.gz")),
            data / "ordinary/health_headlines.jsonl.gz",
        ]
        real = [item for path in files for item in read_items(path) if isinstance(item, Item)]
        self._authors = [item.author for item in real if item.author and item.author.description]
        self._following: dict[str, list[str]] = defaultdict(list)
        self._lengths = []
        for text in dict.fromkeys(item.text for item in real):
            words = [word for word in text.split() if "http" not in word and "URL" not in word]
            self._lengths.append(max(len(words), 5))
            for word, following in itertools.pairwise(["", *words, ""]):
                self._following[word].append(following)
        self._random = random.Random(seed)

    def reseed(self, seed: int) -> None:
        self._random.seed(seed)

    def text(self, length: int = 0) -> str:
        words: list[str] = []
        word, length = "", length or self._random.choice(self._lengths)
        while len(words) < length:
            if word := self._random.choice(self._following[word]):
                words.append(word)
        return " ".join(words)

    def author_number(self) -> int:
        """The busiest has one post in 500."""
        return int(AUTHORS * self._random.random() ** 2)

    def sightings(self, first: int) -> Iterator[Sighting]:
        """Without end. Retweets, copies and variants go mostly to a few posts, which change."""
        viral = [self._post(first + place) for place in range(_VIRAL_AT_ONCE)]
        yield from viral
        for number in itertools.count(first + _VIRAL_AT_ONCE):
            draw, place = self._random.random(), int(_VIRAL_AT_ONCE ** self._random.random()) - 1
            original = viral[place]
            if draw < _ARTICLES:
                article = Item(text=self.text(500), title=self.text(10), id=str(number))
                yield self._sighting(f"item:{number}", article)
            elif draw < _REPORTS:
                text = original.item.text if number % 3 == 0 else self.text()
                report = self._sighting(f"report:{number}", Item(text=text))
                yield report._replace(source="report", comment=self.text(8))
            elif draw < _RETWEETS:
                retweet = replace(original.item, id=str(number))
                yield original._replace(key=f"x:{number}", item=retweet, repeats=original.key)
            elif draw < _VARIANTS:
                added = f"{self.text(2)} " if draw >= _COPIES else ""
                post = self._post(number, added + original.item.text)
                yield post._replace(verdict=original.verdict)
            else:
                yield (post := self._post(number))
                if number % 50 == 0:
                    viral[self._random.randrange(_VIRAL_AT_ONCE)] = post

    def _post(self, number: int, text: str = "") -> Sighting:
        text = text or self.text()
        if number % 2:
            text += f" https://t.co/{''.join(self._random.choices(string.ascii_letters, k=10))}"
        author = self._author(self.author_number())
        item = Item(text=text, id=str(number), kind="post", platform="x", lang="en", author=author)
        return self._sighting(f"x:{number}", item)

    def _author(self, number: int) -> Author:
        real = self._authors[number % len(self._authors)]
        return replace(real, id=str(number), screen_name=f"user{number}")

    def _sighting(self, key: str, item: Item) -> Sighting:
        score = 0.6 + 0.4 * self._random.betavariate(2, 1.5)
        experts: dict[str, float | None] = {"ngram": score, "social": 0.5, "encoder": None}
        verdict = Verdict(key[2:], "flagged", score, "default-00000000", None, experts, (_REASON,))
        return Sighting("stream", key, item, verdict)
