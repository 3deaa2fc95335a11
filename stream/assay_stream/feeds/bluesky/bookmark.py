"""Keeps the cursor in Kafka, as the metadata of an offset, so that the feed needs no disk."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kafka import KafkaConsumer, OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaError

from assay_stream.broker import ANSWER_MS, Broker, BrokerError
from assay_stream.feeds.bluesky.cursor import Cursor
from assay_stream.feeds.received import Mark
from assay_stream.logs import event

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_SAVES = 1
# A save that fails holds up the posts for as long as it waits.
_SECONDS_AFTER_FAILURE = 30


class Bookmark:
    def __init__(self, consumer: KafkaConsumer, topic: str, start: Cursor | None) -> None:
        self._consumer, self._partition = consumer, TopicPartition(topic, 0)
        self._cursor = start or self._load()
        self._is_changed, self._due = False, 0.0
        # Now, so that a missing permission shows before any post is read.
        self._commit()

    def cursor(self) -> Cursor:
        """A copy, which a reader may take past what the broker holds."""
        return Cursor.load(self._cursor.dump())

    def acknowledge(self, marks: Sequence[Mark]) -> None:
        for mark in marks:
            self._cursor.advance(mark)
            self._is_changed = True
        if time.monotonic() >= self._due:
            self.save()

    def save(self) -> None:
        if not self._is_changed:
            return
        try:
            self._commit()
            self._is_changed, self._due = False, time.monotonic() + _SECONDS_BETWEEN_SAVES
        except KafkaError as error:
            self._due = time.monotonic() + _SECONDS_AFTER_FAILURE
            log.warning(
                "The cursor is not saved (%s). Until it is, a restart repeats posts.",
                error,
                extra=event("cursor_not_saved", cursor=self._cursor.since),
            )

    def _load(self) -> Cursor:
        saved = self._consumer.committed(self._partition, metadata=True, timeout_ms=ANSWER_MS)
        try:
            return Cursor.load(saved.metadata) if saved else Cursor()
        except ValueError as error:
            raise BrokerError(
                "the saved cursor cannot be read. Give --cursor, or another --group"
            ) from error

    def _commit(self) -> None:
        offsets = {self._partition: OffsetAndMetadata(0, self._cursor.dump())}
        self._consumer.commit(offsets, timeout_ms=ANSWER_MS)


@contextmanager
def bookmarked(broker: Broker, topic: str, group: str, start: Cursor | None) -> Iterator[Bookmark]:
    """`start` replaces what was saved."""
    with broker.consumer(group_id=group) as consumer:
        try:
            bookmark = Bookmark(consumer, topic, start)
        except KafkaError as error:
            raise BrokerError(
                f"cannot keep the cursor in the group {group} ({error}). "
                f"Allow this user to read that group and the topic {topic}"
            ) from error
        try:
            yield bookmark
        finally:
            bookmark.save()
