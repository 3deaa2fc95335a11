"""Measures what an author's record adds to a score: python -m benchmarks.records

Posts arrive in order of time. Each that the default model flags is decided at once, by its label.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from assay import Scorer, Verdict
from assay.arrays import Floats, logit, sigmoid
from assay.copies import copy_key
from assay.evidence import Record
from assay_training.data import Example, read_labelled, set_name
from assay_training.sources import find_files

_SETS = ("pheme", "antivax", "monkeypox")
_RESAMPLES = 300


class Post(NamedTuple):
    source: str
    split: str
    author: str
    score: float
    record: Record
    fake: bool


def with_records(scored: Sequence[tuple[Example, Verdict]]) -> Iterator[Post]:
    """A text counts once, since a ruling would decide its copies."""
    seen, decided = set(), Counter[tuple[str, bool]]()
    for row, verdict in sorted(scored, key=lambda pair: str(pair[0].item.created_at)):
        account, fake, source = row.item.author, bool(row.fake), set_name(row.source)
        if (key := copy_key(row.item)) in seen or verdict.score is None or account is None:
            continue
        seen.add(key)
        # monkeypox has no ids. The second at which an account was made stands in.
        author = f"{source} {account.id or account.created_at}"
        record = Record(decided[author, True], decided[author, False])
        yield Post(source, row.split or "", author, verdict.score, record, fake)
        decided[author, fake] += verdict.label == "flagged"


def weights(posts: Sequence[Post]) -> Floats:
    """Of log(1 + confirmed) and log(1 + cleared): the fit, then the ends of its 95% interval.

    Each set and split has its own intercept and slope for the score. Otherwise the record would
    get the credit for a set on which the model scores too low. Whole authors are resampled.
    """
    _, strata = np.unique([f"{post.source} {post.split}" for post in posts], return_inverse=True)
    _, authors = np.unique([post.author for post in posts], return_inverse=True)
    own = np.eye(strata.max() + 1)[strata]
    logits = logit([post.score for post in posts])[:, None]
    features = np.hstack([np.log1p([post.record for post in posts]), own, own * logits])

    def fit(times: Floats) -> Floats:
        model = LogisticRegression(alpha=0.01, fit_intercept=False, solver="newton-cholesky")
        model.fit(features, [post.fake for post in posts], times)
        return np.asarray(model.coef_[0, :2])

    count, random = authors.max() + 1, np.random.default_rng(0)
    draws = random.multinomial(count, np.full(count, 1 / count), _RESAMPLES).astype(np.float64)
    again = [fit(times[authors]) for times in draws]
    return np.vstack([fit(np.ones(len(posts))), np.quantile(again, [0.025, 0.975], axis=0)])


def log_loss(posts: Sequence[Post], shifts: Sequence[float]) -> float:
    scores = sigmoid(logit([post.score for post in posts]) + shifts)
    return float(-np.log(np.where([post.fake for post in posts], scores, 1 - scores)).mean())


def report(posts: Sequence[Post]) -> None:
    print("rows | posts | with confirmed | with cleared | confirmed | cleared | log loss | shifted")
    for name in ("all", "train", "dev", *_SETS):
        some = [post for post in posts if name in ("all", post.split, post.source)]
        known = [post for post in some if any(post.record)]
        print(
            *(name, len(some), *np.count_nonzero([post.record for post in some], axis=0)),
            *(f"{fit:.2f} ({low:.2f} to {high:.2f})" for fit, low, high in weights(some).T),
            f"{log_loss(known, [0] * len(known)):.3f}",
            f"{log_loss(known, [post.record.shift for post in known]):.3f}",
            sep=" | ",
        )


def main() -> None:
    scorer, posts = Scorer.load(), list[Post]()
    for every in read_labelled(find_files(f"posts/{name}.jsonl.gz" for name in _SETS)).values():
        rows = [row for row in every if row.split != "test" and row.fake is not None]
        posts += with_records(list(zip(rows, scorer.score(r.item for r in rows), strict=True)))
    report(posts)


if __name__ == "__main__":
    main()
