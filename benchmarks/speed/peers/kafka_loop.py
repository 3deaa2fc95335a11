"""A batched confluent-kafka loop around the scikit-learn pipeline, at-least-once.

Run as `python -m ... SERVERS GROUP INPUT OUTPUT [PIPELINE]`. With no pipeline, it has no model.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import msgspec
from confluent_kafka import Consumer, KafkaError, KafkaException, Message, Producer

from benchmarks.speed.peers import tfidf

_BATCH = 1_000
_WAIT_SECONDS = 0.01


class _Post(msgspec.Struct):
    id: str | int
    text: str


def run(
    servers: str, group: str, source: str, sink: str, score: Callable[[list[str]], list[float]]
) -> None:
    consumer = Consumer(
        {
            "bootstrap.servers": servers,
            "group.id": group,
            "auto.offset.reset": "earliest",
            "enable.auto.commit": False,
            "fetch.wait.max.ms": 50,
            # By default it rests for a second each time that its queue is full.
            "fetch.queue.backoff.ms": 10,
            "heartbeat.interval.ms": 1_000,
        }
    )
    producer = Producer(
        {
            "bootstrap.servers": servers,
            "acks": "all",
            "compression.type": "lz4",
            # Records leave on `flush`, in as few requests as can hold them.
            "linger.ms": 1_000,
            "socket.nagle.disable": True,
            "delivery.report.only.error": True,
            "on_delivery": _raise,
        }
    )
    decode, encode = msgspec.json.Decoder(_Post).decode, msgspec.json.Encoder().encode
    consumer.subscribe([source])
    while True:
        if not (messages := consumer.consume(_BATCH, _WAIT_SECONDS)):
            continue
        posts = [decode(message.value() or b"") for message in messages]
        for post, found in zip(posts, score([post.text for post in posts]), strict=True):
            verdict = {"id": post.id, "label": "fake" if found >= 0.5 else "real", "score": found}
            producer.produce(sink, encode(verdict), str(post.id))
        producer.flush()
        consumer.commit(asynchronous=True)


def _raise(error: KafkaError | None, _: Message) -> None:
    if error:
        raise KafkaException(error)


def main() -> None:
    servers, group, source, sink, *pipeline = sys.argv[1:]
    score = tfidf.load(Path(*pipeline)) if pipeline else lambda texts: [0.0] * len(texts)
    run(servers, group, source, sink, score)


if __name__ == "__main__":
    main()
