import csv
import gzip
import io
import tracemalloc
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay import Author, Item
from assay.formats.files import Rejected, read_items
from assay.formats.layout import Layout
from assay.formats.tables import packed
from assay.limits import MAX_MESSAGE_BYTES
from tests.tables import spreadsheet, zipped

TABLE = 'id,text\na,"Café, they said; “no”"\nb,"two\nlines and a ""quote"""\n'
ITEMS = [Item(id="a", text="Café, they said; “no”"), Item(id="b", text='two\nlines and a "quote"')]
SEMICOLONS = TABLE.replace("id,", "id;").replace(',"', ';"')


@pytest.fixture
def read(tmp_path):
    def read(content, name="posts.csv", **columns):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_items(path, Layout(tuple(columns.items()))))

    return read


SAVED = {
    "plain.csv": TABLE,
    "crlf.CSV": TABLE.replace("\n", "\r\n"),
    "cr.csv": TABLE.replace("\n", "\r"),
    "bom.csv": TABLE.encode("utf-8-sig"),
    "bom-and-comment.csv": f"# Café\n{TABLE}".encode("utf-8-sig"),
    "emoji-title.csv": f"🙂\n{TABLE}",
    "utf-16.csv": TABLE.encode("utf-16"),
    "cp1252.csv": TABLE.encode("cp1252"),
    "packed.csv.gz": gzip.compress(TABLE.encode()),
    "semicolons.csv": SEMICOLONS,
    "hint.csv": f"sep=;\n{SEMICOLONS}",
    "tabs.tsv": TABLE.replace("id,", "id\t").replace(',"', '\t"'),
    "spaced.csv": TABLE.replace("id,text", " ID , Full Text ").replace(',"', ', "'),
    "titled.csv": f"Posts, May\nTitle,Export\n\n{TABLE},\n \n",
    "no-suffix": TABLE,
    "table.zip": zipped({"README": "", "posts.csv": TABLE, "__MACOSX/._posts.csv": "\0"}),
    "sheet.ods": spreadsheet(
        Notes=[["Title", "Posts"]], Posts=[["May"], [], *csv.reader(io.StringIO(TABLE))]
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_gives_the_same_items_however_it_was_saved(read, name):
    assert read(SAVED[name], name) == ITEMS


_TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\r"), max_size=40).map(str.strip)


@given(
    st.lists(st.tuples(_TEXTS, st.integers(0, 2**53)), max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_rows_survive_a_table(tmp_path_factory, rows, separator, encoding, quoting):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=separator, quoting=quoting)
        writer.writerows([("text", "followers"), *rows])
    assert [(item.text, item.author.followers) for item in read_items(path)] == rows


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", ["", "x"])
def test_a_long_cell_is_read_whole(read, encoding, shift):
    text = shift + "é🙂" * 300_000
    assert read(f"text\n{text}\n".encode(encoding)) == [Item(id="2", text=text)]


def test_memory_does_not_grow_with_a_table(tmp_path):
    path = tmp_path / "long.csv"
    path.write_text("text\n" + f"{'word ' * 400}\n" * 20_000)
    tracemalloc.start()
    rows = sum(isinstance(item, Item) for item in read_items(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert rows == 20_000
    assert peak < path.stat().st_size / 3


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (b'"never closed,1', "a quote is not closed"),
        (b"a, b,1", "expected 2 cells, got 3"),
        (b"short", "expected 2 cells, got 1"),
        (b"a,many", "Followers: expected a count such as 1200, got 'many'"),
        (b"a,1.5", "Followers: expected a count"),
        (b"a,12.000", "Followers: 12.000 may be 12 or 12000"),
        (b"\x81,1", "not valid UTF-8"),
        (b"x" * (MAX_MESSAGE_BYTES + 9), "larger than 16 MB"),
    ],
    ids=lambda value: repr(value[:16]),
)
def test_a_bad_row_is_named_and_costs_no_other_row(read, bad, message):
    first, rejected, *rest = read(b'text,Followers\n"one\n1",1\n' + bad + b'\ntwo,2\n"three",3\n')
    assert f"posts.csv, row 3 (line 4): {message}" in str(rejected)
    assert [item.text for item in (first, *rest)] == ["one\n1", "two", "three"]


def test_an_account_is_read_from_its_columns(read):
    header = "Tweet,source,user is verified,following count,favorite_count,user description"
    first, second = read(f"{header}\nHello,Web,TRUE,8,5,\nAgain,,,n/a,,\n")
    author = Author(verified=True, friends=8, description="")
    assert first == Item(id="2", text="Hello", client="Web", author=author)
    assert second == Item(id="3", text="Again")


def test_an_articles_byline_and_source_are_no_account(read):
    table = ",title,author,source,verified,description,body\n7,News,Ann Lee,Post,1,Short,Long\n"
    assert read(table) == [Item(id="7", title="News", text="Long")]


@pytest.mark.parametrize(
    "cell", ["1200", "1200.0", "1,200", "1.200", "1\u00a0200", "1,200.00", "1.200,0", "1.2E+03"]
)
def test_a_count_is_read_in_any_spelling(read, cell):
    assert read(f"text;followers\na;{cell}\n")[0].author == Author(followers=1200)


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31 18:00", "2024/01/31 18:00", "31/01/2024 18:00", "1/31/2024 18:00:00"),
        *("31.01.24 18:00", "January 31, 2024 6:00 PM", "Wed Jan 31 18:00:00 +0000 2024"),
        *("31 Jan 2024 19:00 +0100", "45322.75", "1706724000", "1706724000000"),
    ],
)
def test_a_date_is_read_in_any_spelling(read, cell):
    moment = read(f"text;date\na;{cell}\n")[0].created_at
    assert moment.replace(tzinfo=moment.tzinfo or UTC) == datetime(2024, 1, 31, 18, tzinfo=UTC)


@pytest.mark.parametrize(("other", "month"), [("25/12/2020", 2), ("12/25/2020", 1)])
def test_other_dates_show_which_number_is_the_month(read, other, month):
    [item] = read(f"text,date,user_created_at\na,01/02/2024,{other}\n")
    assert item.created_at.month == month


def test_a_date_in_doubt_is_an_error_where_it_would_give_an_age(read):
    table = "text,date,user_created_at\na,01/02/2024,2020-01-01\n"
    assert "row 2: date: cannot tell the day from the month" in str(read(table)[0])
    assert read(table, created_at="")[0].created_at is None


def test_other_dates_in_doubt_are_left_out_with_one_warning(read, caplog):
    items = read("text,date\na,01/02/2024\nb,soon\n")
    assert items == [Item(id="2", text="a"), Item(id="3", text="b")]
    [warning] = caplog.messages
    assert "row 2: date: cannot tell the day from the month" in warning


def test_a_table_with_no_header_needs_a_number(read):
    table = "x\tone, two\ny\tthree, four\n"
    [entry] = read(table)
    assert "found no column of text" in str(entry)
    assert "--column text=2" in str(entry)
    assert read(table, text="2", id="1")[0] == Item(id="x", text="one, two")


def test_a_named_column_that_is_absent_is_one_error(read):
    [entry] = read(TABLE, text="words")
    assert "no column 'words' for --column text=words. Its columns are 'id', 'text'" in str(entry)


def test_titles_alone_are_read_with_a_warning(read, caplog):
    assert read("id,title,story\n1,News,Long\n") == [Item(id="1", text="News")]
    assert "only the titles are read" in caplog.text


@pytest.mark.parametrize("quoted", [False, True])
def test_liar_is_known_without_a_header_and_keeps_its_quotation_marks(read, quoted):
    texts = ['"Never closed', 'Says "no" to it.', '"Whole."']
    rows = [[f"{n}.json", "false", text, *"abcdefghijk"] for n, text in enumerate(texts)]
    saved = io.StringIO()
    csv.writer(saved, delimiter="\t").writerows(rows)
    content = saved.getvalue() if quoted else "\n".join(map("\t".join, rows))
    assert [item.text for item in read(content, "train.tsv")] == texts


def test_every_sheet_of_texts_is_read_and_a_bad_row_names_its_own(read):
    book = spreadsheet(A=[["id", "text"], [7, "one"]], B=[[], ["text", "listed"], ["two", 0.5]])
    item, rejected = read(book, "posts.ods")
    assert item == Item(id="7", text="one")
    assert "posts.ods, sheet B, row 3: listed: expected a count" in str(rejected)


def test_a_bad_article_costs_no_other(read):
    good = "<article><mainText>Long</mainText><title>News</title></article>"
    rejected, item = read(zipped({"a/1.xml": "<a", "a/2.xml": good, "index.csv": "x"}), "set.zip")
    assert "set.zip/a/1.xml: not valid XML" in str(rejected)
    assert item == Item(id="2", kind="article", title="News", text="Long")


@pytest.mark.parametrize("name", ["posts.zip", "posts.xlsx"])
@pytest.mark.parametrize(
    ("limit", "message"),
    [("MAX_PACKED_BYTES", "larger than"), ("MAX_UNPACKED_BYTES", "unpacks to over")],
)
def test_an_archive_past_a_limit_is_refused(read, monkeypatch, name, limit, message):
    monkeypatch.setattr(packed, limit, 40)
    [entry] = read(zipped({"posts.csv": TABLE}), name)
    assert f"{name}: {message}" in str(entry)


@pytest.mark.parametrize("name", ["posts.zip", "posts.xlsx", "posts.xls"])
def test_a_damaged_archive_is_reported(read, name):
    [entry] = read(zipped({"posts.csv": TABLE})[:50], name)
    assert isinstance(entry, Rejected)
    assert "cannot be read as a " in str(entry)


def test_an_archive_that_lost_its_middle_names_the_file_that_is_gone(read):
    whole = zipped({"first.csv": TABLE, "second.csv": TABLE})
    rejected, *items = read(whole[:10] + whole[50:], "posts.zip")
    assert "posts.zip/first.csv: cannot be read" in str(rejected)
    assert items == ITEMS


@pytest.mark.parametrize("kinds", [["article", "article"], ["blog", "tweet"]])
def test_a_row_whose_values_read_as_names_is_not_taken_for_the_header(read, kinds):
    rows = "".join(f"Story {n},{kind},fake\n" for n, kind in enumerate(kinds))
    assert [item.text for item in read(f"text,type,status\n{rows}")] == ["Story 0", "Story 1"]


def test_recurring_values_do_not_stand_in_for_a_header_that_names_no_text(read):
    [refused] = read("Words,Type\nStory 0,article\nStory 1,article\n")
    assert "found no column of text. Its columns are 'Words', 'Type'" in str(refused)
