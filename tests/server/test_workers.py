"""A real server of two workers. Connections are dealt in turn, so two in a row reach both."""

import asyncio
import json
import re
import select
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from types import SimpleNamespace

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from assay import AssayError
from assay_server.workers import first, others
from assay_server.workers.__main__ import main
from assay_server.workers.connections import Dealer, hand_over
from assay_server.workers.process import Plan
from assay_store.accounts.records import SCOPES
from assay_store.database import Database
from local_broker import free_port, is_listening
from tests.bundles import write_bundle
from tests.callers import PASSWORD, token_headers
from tests.programs import ASSAY, wait_for_port, wait_until
from tests.samples import POST


class Server:
    def __init__(self, process, port, log, database):
        self.process, self.port, self.log, self.database = process, port, log, database

    @property
    def other(self):
        [child] = psutil.Process(self.process.pid).children()
        return child

    def call(self, method, path, body=None, headers=None):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, body and json.dumps(body), headers or {})
            response = connection.getresponse()
            text = response.read().decode()
        return response.status, json.loads(text) if text.startswith("{") else text

    def on_each(self, *args, **options):
        return [self.call(*args, **options) for _ in range(2)]

    def metric(self, name):
        families = text_string_to_metric_families(self.call("GET", "/metrics")[1])
        return sum(one.value for family in families for one in family.samples if one.name == name)


@contextmanager
def started(folder):
    port, log, database = free_port(), folder / "log", folder / "assay.db"
    bundle = write_bundle(folder / "bundle", "small")
    options = ["--port", port, "--workers", 2, "--model", bundle, "--db", database]
    command = [*ASSAY, "serve", "--reports-per-minute", "2", *map(str, options)]
    with log.open("w") as output, subprocess.Popen(command, stderr=output) as process:
        try:
            wait_for_port(port, process, seconds=120)
            with closing(Database.open(database)) as opened:
                yield Server(process, port, log, opened)
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def two(tmp_path_factory):
    with started(tmp_path_factory.mktemp("workers")) as server:
        yield server


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_connections_are_dealt_evenly(two):
    def held_by_other():
        return sum(bool(one.raddr) for one in two.other.net_connections("tcp"))

    wait_until(lambda: held_by_other() == 0)
    connections = [socket.create_connection(("127.0.0.1", two.port)) for _ in range(6)]
    wait_until(lambda: held_by_other() == 3)
    for connection in connections:
        connection.close()


def test_each_gives_the_same_verdict_and_the_metrics_of_both(two):
    before = two.metric("assay_verdicts_total")
    one, other = two.on_each("POST", "/v1/score", POST)
    assert one == other
    assert [two.metric("assay_verdicts_total") for _ in range(2)] == [before + 2] * 2
    assert (two.metric("assay_workers"), two.metric("assay_model_info")) == (2, 1)


def test_the_limit_on_reports_is_the_whole_servers(two):
    headers = token_headers(two.database, "report")
    answers = [two.call("POST", "/v1/reports", POST, headers) for _ in range(4)]
    assert [status for status, _ in answers] == [202, 202, 429, 429]
    assert all("too many reports" in problem["detail"] for _, problem in answers[2:])


def test_one_link_is_printed_and_only_the_first_worker_hashes(two):
    [key] = wait_until(lambda: re.findall(r"setup\?key=(\S+)", two.log.read_text()))
    setup, before = {"key": key, "name": "root", "password": "short"}, two.other.memory_info().rss
    for status, problem in two.on_each("POST", "/v1/setup", setup):
        assert (status, problem["field"]) == (422, "password")
    assert two.call("POST", "/v1/setup", setup | {"password": PASSWORD})[0] == 200
    logins = two.on_each("POST", "/v1/session", {"name": "root", "password": PASSWORD})
    assert [session["name"] for _, session in logins] == ["root"] * 2
    if sys.platform == "linux":
        with open(f"/proc/{two.other.pid}/status") as status:  # noqa: PTH123
            peak = int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]) * 1024
        assert peak < before + (48 << 20)


def test_a_change_through_either_holds_in_both_at_once(two):
    admin = token_headers(two.database, *SCOPES)
    # Each round makes an odd number of calls, so the next one starts at the other worker.
    for name in ("one", "two"):
        headers = token_headers(two.database, "score", name=name)
        assert [status for status, _ in two.on_each("POST", "/v1/score", POST, headers)] == [
            200
        ] * 2
        two.call("DELETE", f"/v1/tokens/{name}", headers=admin)
        assert [status for status, _ in two.on_each("POST", "/v1/score", POST, headers)] == [
            401
        ] * 2
    for domain in ("one-site.com", "other-site.com"):
        two.call("PUT", "/v1/overrides", {"domain": domain, "rating": "0.1"}, admin)
        for _, verdict in two.on_each("POST", "/v1/score", POST | {"url": f"https://{domain}/a"}):
            assert verdict["reasons"][0]["source"]["domain"] == domain
    for text in ("Garlic cures all of it", "The moon landing was filmed in a barn"):
        two.call("POST", "/v1/reports", {"text": text}, admin)
        [case] = [
            case
            for case in two.call("GET", "/v1/queue?lane=reports", headers=admin)[1]["cases"]
            if text in json.dumps(case)
        ]
        two.call("POST", f"/v1/cases/{case['id']}/decisions", {"outcome": "satire"}, admin)
        for _, verdict in two.on_each("POST", "/v1/score", {"text": text}):
            assert verdict["reasons"][0]["type"] == "moderator"


def test_the_port_cannot_be_shared(two):
    with pytest.raises(OSError, match="in use"):
        socket.create_server(("127.0.0.1", two.port), reuse_port=True)


def test_a_worker_that_dies_is_replaced_and_loses_no_count_or_new_connection(two):
    two.on_each("POST", "/v1/score", POST)
    counted, doomed = two.metric("assay_verdicts_total"), two.other
    doomed.suspend()
    waiting = [HTTPConnection("127.0.0.1", two.port, timeout=60) for _ in range(2)]
    for connection in waiting:
        connection.request("POST", "/v1/score", json.dumps(POST))
    # One is answered, and so the other has been dealt, or is about to be.
    assert select.select([connection.sock for connection in waiting], [], [], 60)[0]
    doomed.kill()
    assert [connection.getresponse().status for connection in waiting] == [200] * 2
    for connection in waiting:
        connection.close()
    wait_until(lambda: "A worker ended with status -9" in two.log.read_text())
    wait_until(lambda: two.metric("assay_workers") == 2)
    assert two.metric("assay_verdicts_total") == counted + 2


def test_ctrl_c_lets_the_requests_under_way_finish_and_ends_every_process(two):
    other, admin = two.other, token_headers(two.database, *SCOPES)
    # Until the database is free, each worker is inside a request.
    connections = [HTTPConnection("127.0.0.1", two.port, timeout=60) for _ in range(2)]
    before = two.metric("assay_batch_items_count")
    with two.database.writing():
        for connection in connections:
            connection.request("POST", "/v1/reports", json.dumps(POST), admin)
        wait_until(lambda: two.metric("assay_batch_items_count") >= before + 2)
        two.process.send_signal(signal.SIGINT)
        wait_until(lambda: not is_listening(two.port))
    assert [connection.getresponse().status for connection in connections] == [202] * 2
    for connection in connections:
        connection.close()
    assert two.process.wait(60) == 0
    assert has_ended(other)
    assert "Traceback" not in two.log.read_text()


def test_no_worker_outlives_a_first_that_is_killed(tmp_path):
    with started(tmp_path) as server:
        other = server.other
        server.process.kill()
        wait_until(lambda: has_ended(other))
        assert not is_listening(server.port)


@pytest.mark.parametrize(("keeps_up", "own_share"), [(True, 300), (False, 600 - 128)])
async def test_a_storm_of_connections_is_shared_with_a_worker_that_keeps_up(keeps_up, own_share):
    (line, far_end), dealer, own = socket.socketpair(), Dealer(), []
    dealer.takers.append(lambda connection: own.append(connection.close()))
    handing = asyncio.create_task(hand_over(line, dealer))
    await asyncio.sleep(0)
    with line:
        far_end.setblocking(False)
        for _ in range(600):
            dealer.deal(socket.socket())
            if keeps_up and select.select([far_end], [], [], 0)[0]:
                socket.close(*socket.recv_fds(far_end, 1, 1)[1])
                far_end.send(b".")
        assert len(own) == own_share
        far_end.close()
        await handing
    assert len(own) == (own_share if keeps_up else 600)


async def test_a_worker_that_dies_as_it_starts_stops_the_start(monkeypatch):
    monkeypatch.setattr(others, "_COMMAND", (sys.executable, "-Sc", "raise SystemExit(3)"))
    crew = others.Others(None, None, Dealer(), asyncio.Event())
    crew.start(2)
    with pytest.raises(AssayError, match=r"ended with status 3\. .* fewer --workers"):
        await crew.ready()
    await crew.stop(None)


async def test_a_worker_is_killed_only_once_it_has_missed_every_ping_in_a_row(monkeypatch):
    monkeypatch.setattr(others, "_SECONDS_BETWEEN_PINGS", 0.001)
    script = [False] * 11 + [True] + [False] * 12
    left_when_killed = []

    async def call(errand):
        if not script.pop(0):
            raise TimeoutError

    process = SimpleNamespace(kill=lambda: left_when_killed.append(len(script)))
    await others._kill_if_silent(process, SimpleNamespace(call=call))
    assert left_when_killed == [0]


def test_a_worker_does_not_serve_another_model_than_the_first(scorer, sqlite):
    with pytest.raises(AssayError, match="Restart the server"):
        main(Plan(lambda: (scorer, sqlite), SimpleNamespace(), "earlier"), None, None)


@pytest.mark.parametrize(
    ("cores", "gigabytes", "count"), [(1, 16, 1), (2, 16, 2), (96, 512, 4), (8, 2, 2), (8, 0.5, 1)]
)
def test_the_default_fits_the_cores_and_the_memory(monkeypatch, cores, gigabytes, count):
    monkeypatch.setattr(first, "usable_cores", lambda: cores)
    monkeypatch.setattr(first, "usable_memory", lambda: gigabytes * 1e9)
    assert first.default_count() == count
