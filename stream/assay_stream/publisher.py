"""Publishes moderators' decisions to a topic, at least once and in order."""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager

import msgspec

from assay import AssayError
from assay_store import outbox
from assay_store.database import Database
from assay_stream.broker import Broker
from assay_stream.logs import event
from assay_stream.sending import Outgoing
from assay_stream.stopping import Stop
from assay_stream.writer import Writer

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_BETWEEN_TRIES = 10


@contextmanager
def publishing(database: Database, broker: Broker, topic: str) -> Iterator[None]:
    """From a thread, while the block lasts. A topic that is missing is named at once."""
    Writer(broker, [topic]).close()
    stop = Stop()
    thread = threading.Thread(target=_publish, args=(database, broker, topic, stop), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.is_requested = True
        thread.join()


def _publish(database: Database, broker: Broker, topic: str, stop: Stop) -> None:
    name = uuid.uuid4().hex
    while not stop.is_requested:
        try:
            with closing(Writer(broker, [topic])) as writer:
                while not stop.is_requested:
                    if turn := outbox.take_turn(database, topic, name):
                        writer.write([_record(topic, notice) for notice in turn.notices])
                        outbox.end_turn(database, topic, turn)
                    else:
                        stop.sleep(_SECONDS_BETWEEN_LOOKS)
        except AssayError as error:
            fields = event("retry", cause="decisions")
            log.warning("Decisions wait to be published: %s.", error, extra=fields)
            stop.sleep(_SECONDS_BETWEEN_TRIES)


def _record(topic: str, notice: outbox.Published) -> Outgoing:
    return Outgoing(topic, msgspec.json.encode(notice), f"case:{notice.case_id}".encode(), [])
