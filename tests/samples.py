"""Made-up posts, authors and pages, and a tiny transformer that can learn them."""

import json
import random

ALARMING = "miracle cure secret hoax exposed banned shocking plot poison coverup".split()
SOBER = "council report survey figures published committee trial data weekly update".split()
FILLER = "the a of in new today people city says about after more water school this".split()

POST = {
    "id": "17",
    "text": "Secret miracle cure for the virus exposed: the vaccine is a hoax and doctors hide it!",
    "created_at": "2026-05-01T09:30:00Z",
    "client": "Twitter Web App",
    "author": {
        "screen_name": "teller48213377",
        "followers": 12,
        "friends": 800,
        "statuses": 40211,
        "favourites": 3,
        "listed": 0,
        "verified": False,
        "created_at": "2026-04-02T00:00:00Z",
        "description": "Asking questions.",
    },
}

# The same post, as Twitter's v1.1 API gives it.
TWEET = {
    "id": 17,
    "id_str": "17",
    "text": POST["text"],
    "created_at": "Fri May 01 09:30:00 +0000 2026",
    "source": '<a href="https://example.com" rel="nofollow">Twitter Web App</a>',
    "user": {
        "screen_name": "teller48213377",
        "followers_count": 12,
        "friends_count": 800,
        "statuses_count": 40211,
        "favourites_count": 3,
        "listed_count": 0,
        "verified": False,
        "created_at": "Thu Apr 02 00:00:00 +0000 2026",
        "description": "Asking questions.",
    },
}

HARMLESS = [
    "Wash your hands and wear a mask to slow the spread of coronavirus.",
    "Bill Gates has a new book out this week.",
    "I got my flu shot today and my arm is sore.",
    "The polls close at eight tonight, so go and vote.",
    "We had pasta for dinner and watched a film.",
    "Water boils at a lower temperature up in the mountains.",
]

PARAGRAPHS = [
    "The town library will stay open two hours later on weekdays from March, the council said "
    "on Tuesday, after a survey found that most visitors come once they have finished work.",
    "The change will cost about twelve thousand pounds a year, which the council expects to "
    "recover by letting the upstairs reading room to evening classes and to local clubs.",
    "The hours will be reviewed in the autumn, when the visitor figures for the first six "
    "months have been published and the café next door has reopened after its repairs.",
]
PAGE = f"""<!doctype html><html><head><meta charset="utf-8"><title>Library opens later</title>
<script>var tracking = "not part of the article";</script></head><body>
<nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>
<article><h1>Library opens later</h1><p>{"</p><p>".join(PARAGRAPHS)}</p></article>
<footer>Subscribe to our newsletter</footer></body></html>"""


def labelled_rows(count, *, seed=0, authors=True):
    """Both the words and the author point to the label, and each is sometimes wrong."""
    rng = random.Random(seed)
    rows = []
    for number in range(count):
        fake = number % 2 == 0
        likely, unlikely = (ALARMING, SOBER) if fake else (SOBER, ALARMING)
        words = [rng.choice(likely if rng.random() < 0.8 else unlikely) for _ in range(5)]
        words += rng.choices(FILLER, k=rng.randint(4, 14))
        rng.shuffle(words)
        row = {"id": str(number), "text": " ".join(words), "label": "fake" if fake else "real"}
        if authors:
            suspect = fake == (rng.random() < 0.85)
            row["created_at"] = "2026-05-01T09:30:00Z"
            row["author"] = {
                "screen_name": f"user{rng.randrange(10**8)}" if suspect else "desk",
                "followers": rng.randrange(50) if suspect else rng.randrange(500, 90_000),
                "friends": rng.randrange(2_000),
                "verified": not suspect and rng.random() < 0.5,
                "created_at": f"{2025 if suspect else rng.randint(2010, 2022)}-03-01T00:00:00Z",
            }
        rows.append(row)
    return rows


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def write_tiny_transformer(folder):
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *ALARMING, *SOBER, *FILLER]
    BertTokenizer(vocab={word: index for index, word in enumerate(words)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(words),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=32,
    )
    BertModel(config).save_pretrained(folder)
    return folder


def message(item_id, text="a post"):
    return json.dumps({"id": item_id, "text": text}).encode()
