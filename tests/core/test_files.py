import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay import Author, Item
from assay.formats.files import Rejected, read_items
from assay.limits import MAX_MESSAGE_BYTES
from tests.samples import PAGE, PARAGRAPHS

ROWS = [{"text": "naïve café 🙂"}, {"text": "second\u2028part"}]
LINES = "\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS)


@pytest.fixture
def read(tmp_path):
    def read(content, name="posts.jsonl"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_items(path))

    return read


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        f"\n\n{LINES}\n \n",
        LINES.replace("\n", "\r\n"),
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        gzip.compress(LINES.encode()),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
    ],
    ids=["plain", "blank lines", "crlf", "bom", "utf-16", "gzip", "array", "indented array"],
)
def test_a_file_gives_the_same_items_however_it_was_saved(read, content):
    assert read(content) == [Item(**row) for row in ROWS]


@given(st.lists(st.text(max_size=30), max_size=5), st.booleans())
def test_any_texts_survive_a_file(tmp_path_factory, texts, escape):
    path = tmp_path_factory.getbasetemp() / "round-trip.jsonl"
    lines = [json.dumps({"text": text}, ensure_ascii=escape) for text in texts]
    path.write_bytes("\n".join(lines).encode())
    assert [item.text for item in read_items(path)] == texts


@pytest.mark.parametrize(
    "bad",
    [b"{oops", b"{", b"[1, 2]", b"[INFO] started", b'{"text": "caf\xe9"}', b'{"title": "no text"}'],
)
@pytest.mark.parametrize("position", [0, 1])
def test_a_bad_line_is_named_and_costs_no_other_line(read, bad, position):
    lines = [b'{"text": "one"}', b'{"text": "two"}']
    lines.insert(position, bad)
    entries = read(b"\n".join(lines))
    assert f"posts.jsonl, line {position + 1}: " in str(entries.pop(position))
    assert entries == [Item(text="one"), Item(text="two")]


def test_a_line_past_the_limit_costs_no_other_line(read):
    huge, after, bad = read(b"x" * (2 * MAX_MESSAGE_BYTES + 9) + b'\n{"text": "after"}\n?')
    assert "line 1: larger than 16 MB" in str(huge)
    assert after == Item(text="after")
    assert "line 3" in str(bad)


def test_an_indented_object_is_one_item(read):
    assert read(json.dumps(ROWS[0], indent=2), "post.json") == [Item(**ROWS[0])]


def test_a_broken_document_gets_one_error_that_names_the_line(read):
    [entry] = read("\n" + json.dumps(ROWS, indent=2).replace("},", "}"), "posts.json")
    assert "posts.json: not valid JSON (line 6: " in str(entry)


def test_a_cut_gzip_file_is_reported(read):
    entries = read(gzip.compress(LINES.encode())[:-12])
    assert "cannot be read" in str(entries[-1])


def test_parquet_is_refused_once_with_the_remedy(read):
    [entry] = read(b"PAR1", "posts.parquet")
    assert "Save it as CSV or JSON Lines" in str(entry)


def test_a_missing_file_is_reported(tmp_path):
    [entry] = read_items(tmp_path / "absent.jsonl")
    assert "absent.jsonl: cannot be read: No such file" in str(entry)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", [PARAGRAPHS[2], "\u2022 16 clusters\u2026 \u00a35"])
def test_a_text_file_is_one_item(read, text, encoding):
    assert read(text.encode(encoding), "a.txt") == [Item(id="a.txt", text=text)]


def test_half_an_emoji_or_a_nan_costs_no_item_of_an_array(read):
    rows = [{"text": "cut \ud83d"}, {"text": "b", "author": {"followers": float("nan")}}]
    assert read(json.dumps(rows)) == [Item(text="cut ?"), Item(text="b", author=Author())]


def test_a_saved_page_gives_its_article_without_the_furniture(read):
    [item] = read(PAGE, "story.html")
    assert (item.kind, item.title) == ("article", "Library opens later")
    assert all(paragraph in item.text for paragraph in PARAGRAPHS)
    assert "Subscribe" not in item.text
    assert "tracking" not in item.text


@pytest.mark.parametrize("content", ["", "<html><body></body></html>"])
def test_an_empty_page_is_reported(read, content):
    [entry] = read(content, "blank.html")
    assert isinstance(entry, Rejected)
    assert "found no text" in str(entry)
