"""Runs the `assay` command as users do, and finds the other programs that tests need."""

import json
import shutil
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest

from local_broker import free_port, is_listening

ASSAY = [sys.executable, "-m", "assay_cli"]

_PACKAGES = {"java": "default-jre-headless", "mvn": "maven", "nm": "binutils", "Xvfb": "xvfb"}


def need(program):
    """The program's path. Without it, the test is skipped with the command that installs it."""
    path = shutil.which(program)
    if path is None:
        pytest.skip(f"needs {program}: apt-get install {_PACKAGES.get(program, program)}")
    return path


def node_file(path):
    """A file of a package in package.json. Without it, the test is skipped."""
    if not (found := Path(__file__).parents[1] / "node_modules" / path).exists():
        pytest.skip(f"needs {path}: apt-get install npm, then npm ci")
    return found


def assay(*args, stdin="", **options):
    command = [*ASSAY, *map(str, args)]
    return subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", check=False, **options
    )


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@contextmanager
def running(*args, command=ASSAY, **options):
    """SIGTERM ends the command when the block does, and it must then exit cleanly."""
    with subprocess.Popen([*command, *map(str, args)], **options) as process:
        try:
            yield process
        finally:
            process.terminate()
    assert process.returncode == 0


def wait_for_port(port, process, seconds):
    deadline = time.monotonic() + seconds
    while not is_listening(port):
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def serving(*args, **options):
    """With one worker, unless `args` say otherwise: each takes seconds to start."""
    port = free_port()
    with running("serve", "--port", port, "--workers", 1, *args, **options) as process:
        wait_for_port(port, process, seconds=60)
        yield f"http://127.0.0.1:{port}"


def post(url, body, content_type="application/json", headers=None):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    request = urllib.request.Request(url, data, {"Content-Type": content_type, **(headers or {})})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return json.load(response)


def get(url, headers=None):
    """The status and the body."""
    request = urllib.request.Request(url, headers=headers or {})
    try:
        response = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result
