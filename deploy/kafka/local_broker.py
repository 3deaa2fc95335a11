"""Runs one Apache Kafka broker on loopback, from its Maven Central jars.

It is for trying Assay out and for the tests: it has no authentication and no replicas.
"""

import argparse
import hashlib
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

POM = Path(__file__).with_name("pom.xml")
TOOLS = Path(__file__).resolve().parents[2] / ".tools"
INSTALL_COMMAND = "apt-get install default-jre-headless maven"

_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
_CLUSTER_ID = "YXNzYXktbG9jYWwta2Fma2"
_START_SECONDS = 120
_PROPERTIES = """\
process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller_port}
advertised.listeners=PLAINTEXT://127.0.0.1:{port}
controller.listener.names=CONTROLLER
controller.quorum.voters=1@127.0.0.1:{controller_port}
log.dirs={data}
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
group.initial.rebalance.delay.ms=0
"""


class BrokerError(Exception):
    """The broker could not be started."""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def broker(folder: Path, port: int) -> Iterator[subprocess.Popen[bytes]]:
    """Keep the broker's data and log in `folder`. It is listening when the block starts."""
    if missing := [program for program in ("java", "mvn") if not shutil.which(program)]:
        raise BrokerError(f"{' and '.join(missing)} not found. Run: {INSTALL_COMMAND}")
    if is_listening(port):
        raise BrokerError(f"port {port} is in use. Stop what uses it, or choose another")
    java = ["java", "-Xmx768m", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]
    java += ["-cp", str(_jars() / "*")]
    folder.mkdir(parents=True, exist_ok=True)
    config, log_path = folder / "server.properties", folder / "broker.log"
    data = (folder / "data").resolve().as_posix()
    config.write_text(_PROPERTIES.format(port=port, controller_port=free_port(), data=data))
    failed = BrokerError(f"the broker did not start. It needs Java 17 or later: see {log_path}")

    with log_path.open("wb") as log:
        storage = ["kafka.tools.StorageTool", "format", "--ignore-formatted", "-t", _CLUSTER_ID]
        if subprocess.call([*java, *storage, "-c", config], stdout=log, stderr=log) != 0:
            raise failed
        with subprocess.Popen([*java, "kafka.Kafka", config], stdout=log, stderr=log) as process:
            try:
                deadline = time.monotonic() + _START_SECONDS
                while not is_listening(port):
                    if process.poll() is not None or time.monotonic() > deadline:
                        raise failed
                    time.sleep(0.1)
                yield process
            finally:
                process.terminate()


def _jars() -> Path:
    folder = TOOLS / f"kafka-jars-{hashlib.sha256(POM.read_bytes()).hexdigest()[:8]}"
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        command = ["mvn", "-q", "-B", "-f", str(POM), _COPY_JARS, f"-DoutputDirectory={draft}"]
        if subprocess.call([*command, "-DincludeScope=runtime"], stdout=sys.stderr) != 0:
            raise BrokerError("Maven could not fetch Kafka's jars. Check the connection")
        draft.rename(folder)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=9092)
    port = parser.parse_args().port
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt), broker(TOOLS / "kafka", port) as process:
            print(f"Kafka is on 127.0.0.1:{port}. Ctrl-C stops it.", flush=True)
            process.wait()
            sys.exit(f"error: the broker stopped. See {TOOLS / 'kafka' / 'broker.log'}")
    except BrokerError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
