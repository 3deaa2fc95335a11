import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from assay.formats.events import Deletion, Post
from assay.formats.files import Rejected, read_file_events, read_items, read_messages
from assay.formats.messages import read_message
from tests.messages import STATUS, only_post
from tests.samples import PAGE

CAPTURE = f":)\n\nevent: update\ndata: {json.dumps(STATUS)}\n\n:thump\nevent: delete\ndata:17"


@pytest.mark.parametrize(
    "lines",
    [[b'{ "text":"caf\xc3\xa9" } ', b'{"text": "caf\xe9"}', b"{oops"], [b"{oops"], [b"[]", b"[]"]],
)
def test_json_is_passed_on_byte_for_byte(tmp_path, lines):
    (path := tmp_path / "posts.jsonl").write_bytes(b"\r\n".join(lines) + b"\r\n")
    expected = [(f"{path}, line {number}", line) for number, line in enumerate(lines, 1)]
    assert list(read_messages(path)) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("posts.csv", "id,text,followers,created_at\n1,Two words,12,2026-05-01 09:30"),
        ("story.html", PAGE),
        ("note.txt", "Two words"),
    ],
    ids=["table", "page", "text"],
)
def test_any_other_file_becomes_items(tmp_path, name, content):
    (path := tmp_path / name).write_text(content, encoding="utf-8")
    [(place, message)] = read_messages(path)
    assert place.startswith(str(path))
    assert [read_message(message)] == list(read_items(path))


@pytest.mark.parametrize("name", ["public.sse", "no suffix"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "capture", [CAPTURE, CAPTURE.replace("\n\n", "\n")], ids=["whole", "dense"]
)
def test_a_capture_of_server_sent_events_is_read(tmp_path, name, line_end, capture):
    (path := tmp_path / name).write_bytes(capture.replace("\n", line_end).encode())
    assert list(read_file_events(path)) == [only_post(STATUS), Deletion("mastodon:17")]


def test_a_stray_line_in_a_capture_is_named_and_costs_no_event(tmp_path):
    (path := tmp_path / "public.sse").write_text(CAPTURE.replace(":thump", "curl: timed out"))
    entries = list(read_file_events(path))
    assert list(map(type, entries)) == [Post, Rejected, Deletion]
    assert entries[1].place.endswith("line 6")


@pytest.mark.parametrize(
    "start",
    [b'{"text": "a"}\n', b'xt": "cut"}\n{"text": "a"}\n{"text": "b"}\n', b"event: a\ndata: 1\n\n"],
)
def test_a_pipe_gives_a_message_before_it_ends(start):
    reader, writer = os.pipe()
    os.write(writer, start)
    with ThreadPoolExecutor(1) as pool:
        try:
            first = pool.submit(next, read_messages(Path(f"/dev/fd/{reader}")))
            assert first.result(timeout=10)[0].endswith("line 1")
        finally:
            os.close(writer)
    os.close(reader)
