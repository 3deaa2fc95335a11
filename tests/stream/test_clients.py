import gc
import socket
import threading

import psutil
import pytest
from kafka.errors import KafkaTimeoutError

from assay import AssayError
from assay_stream.broker import Broker
from assay_stream.clients import Consumer


def test_a_consumer_that_cannot_start_leaves_no_thread_and_no_socket(caplog):
    # A captured log would keep each error alive, and its socket with it.
    caplog.set_level("CRITICAL", "kafka")

    def held():
        gc.collect()
        names = [thread.name for thread in threading.enumerate()]
        return names.count("kafka-io-doomed"), psutil.Process().num_fds()

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        _, before = held()
        for _ in range(10):
            with pytest.raises(KafkaTimeoutError):
                Consumer(
                    bootstrap_servers=f"127.0.0.1:{deaf.getsockname()[1]}",
                    bootstrap_timeout_ms=20,
                    client_id="doomed",
                )
        threads, files = held()
    assert threads == 0
    assert files < before + 5


def test_a_consumer_never_asks_for_a_topic_to_be_created(kafka):
    with Broker(kafka).consumer() as consumer:
        consumer.subscribe(["absent"])
        assert not consumer._cluster.metadata_request().allow_auto_topic_creation


@pytest.mark.parametrize(
    "servers", ["kafka:port", "kafka:99999", "kafka:9092,", "http://kafka:9092"]
)
def test_a_malformed_address_is_named(servers):
    with pytest.raises(AssayError, match="Give HOST:PORT"):
        Broker(servers)
    assert Broker("kafka, [::1]:9092,kafka:9093").servers
