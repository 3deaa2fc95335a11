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
from contextlib import suppress
from pathlib import Path
from typing import Self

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


class LocalBroker:
    """Keeps its data and log in `folder`. It listens from the start of a `with` block to its end.

    Lines in `properties` are added to the broker's settings, and replace those of the same name.
    """

    process: subprocess.Popen[bytes]

    def __init__(self, folder: Path, port: int, properties: str = "") -> None:
        self.port, self.address = port, f"127.0.0.1:{port}"
        self.log = folder / "broker.log"
        self._config = folder / "server.properties"
        data = (folder / "data").resolve().as_posix()
        self._properties = (_PROPERTIES + properties).format(
            port=port, controller_port=free_port(), data=data
        )

    def __enter__(self) -> Self:
        if missing := [program for program in ("java", "mvn") if not shutil.which(program)]:
            raise BrokerError(f"{' and '.join(missing)} not found. Run: {INSTALL_COMMAND}")
        if is_listening(self.port):
            raise BrokerError(f"port {self.port} is in use. Stop what uses it, or choose another")
        self._config.parent.mkdir(parents=True, exist_ok=True)
        self._config.write_text(self._properties)
        self.log.write_text("")
        storage = ["kafka.tools.StorageTool", "format", "--ignore-formatted", "-t", _CLUSTER_ID]
        if self._java(*storage, "-c").wait() != 0:
            raise self._failure()
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        self.process = self._java("kafka.Kafka")
        deadline = time.monotonic() + _START_SECONDS
        try:
            while not is_listening(self.port):
                if self.process.poll() is not None or time.monotonic() > deadline:
                    raise self._failure()
                time.sleep(0.1)
        except BaseException:
            self.stop()
            raise

    def stop(self, how: signal.Signals = signal.SIGTERM) -> None:
        self.process.send_signal(how)
        self.process.wait()

    def _java(self, *arguments: str) -> subprocess.Popen[bytes]:
        java = ["java", "-Xmx768m", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]
        # The optimising compiler would take half a core from the job for minutes.
        java += ["-XX:TieredStopAtLevel=1"]
        command = [*java, "-cp", str(_jars() / "*"), *arguments, str(self._config)]
        with self.log.open("ab") as log:
            return subprocess.Popen(command, stdout=log, stderr=log)

    def _failure(self) -> BrokerError:
        return BrokerError(f"the broker did not start. It needs Java 17 or later: see {self.log}")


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
        with suppress(KeyboardInterrupt), LocalBroker(TOOLS / "kafka", port) as broker:
            print(f"Kafka is on 127.0.0.1:{port}. Ctrl-C stops it.", flush=True)
            broker.process.wait()
            sys.exit(f"error: the broker stopped. See {broker.log}")
    except BrokerError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
