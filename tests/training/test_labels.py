import json
from collections import Counter

import pytest

from assay.errors import InputError
from assay.formats.files import read_items
from assay.formats.layout import Layout
from assay_training.data import read_examples, read_labelled
from tests.tables import zipped


@pytest.fixture
def read(tmp_path):
    def read(content, name="posts.csv", **given):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_examples(path, Layout(**given)))

    return read


def table(column, values):
    return f"text,{column}\n" + "".join(f"a post,{value}\n" for value in values.split(","))


@pytest.mark.parametrize(
    ("column", "values", "given", "expected"),
    [
        ("label", "FAKE,Real,unverified,", {}, [True, False, None, None]),
        ("label", "false,true,half-true,Pants on Fire", {}, [True, False, None, True]),
        ("label", "Fake,True", {}, [True, False]),
        ("Rating", "FALSE,TRUE", {}, [True, False]),
        ("is_fake", "true,no,1", {}, [True, False, True]),
        ("Is Real", "true,0", {}, [False, True]),
        ("label", "1,0,1.0,", {"fake": ("1",)}, [True, False, True, None]),
        ("label", "0,0", {"fake": ("1",)}, [False, False]),
        ("label", "1,-1", {"real": ("1",)}, [False, True]),
        ("label", "Rumour,news", {"fake": ("rumour",)}, [True, False]),
        ("label", "fake,real", {"fake": ("1",)}, [True, False]),
        ("label", "half-true,false", {"real": ("half true",)}, [False, True]),
    ],
)
def test_labels_are_read_by_their_words_or_as_given(read, column, values, given, expected):
    assert [row.fake for row in read(table(column, values), **given)] == expected


@pytest.mark.parametrize("values", ["0,1", "false,true", "no,yes"])
@pytest.mark.parametrize("column", ["label", "reliability"])
def test_an_ambiguous_column_gets_one_message(read, column, values):
    [entry] = read(table(column, ",".join([values] * 30)))
    low, high = values.split(",")
    assert f"posts.csv: {column}: " in str(entry)
    assert f"got '{low}', '{high}' in 60 rows" in str(entry)
    assert "--fake VALUE" in str(entry)


def test_a_value_that_is_not_in_the_column_settles_nothing(read):
    [entry] = read(table("label", "0,1"), fake=("yes",))
    assert "got '0', '1'" in str(entry)


def test_a_stray_label_costs_only_its_row(read):
    rejected, *rows = read(table("label", "1,0,9,1"), fake=("1",))
    assert "posts.csv, row 4: label: " in str(rejected)
    assert [row.fake for row in rows] == [True, False, True]


@pytest.mark.parametrize(("labels", "fake"), [([1, 0], "1"), ([False, True], "false")])
def test_json_labels_take_the_same_options(read, labels, fake):
    lines = "\n".join(json.dumps({"text": "a post", "label": label}) for label in labels)
    [entry] = read(lines, "posts.jsonl")
    assert "--fake VALUE" in str(entry)
    assert [row.fake for row in read(lines, "posts.jsonl", fake=(fake,))] == [True, False]


@pytest.mark.parametrize(
    ("name", "fake"),
    [
        *[("Fake.csv", True), ("news_True (1).csv", False), ("NewsReal.csv", False)],
        *[("fake_news.csv", None), ("fake_or_real.csv", None), ("not_fake.csv", None)],
        ("unreal.csv", None),
    ],
)
def test_a_name_that_leaves_no_doubt_stands_in_for_a_label_column(read, caplog, name, fake):
    assert read("text\na post\n", name)[0].fake is fake
    assert ("found no labels" if fake is None else "by its name every row is") in caplog.text


def test_a_label_column_outranks_the_name(read):
    assert [row.fake for row in read(table("label", "real,"), "Fake.csv")] == [False, None]


def test_each_table_of_an_archive_has_its_own_name(read):
    archive = zipped({"news/Fake.csv": "text\none\n", "news/True.csv": "text\ntwo\n"})
    assert [row.fake for row in read(archive, "news.zip")] == [True, False]


@pytest.mark.parametrize(("outlets", "groups"), [(12, 12), (4, 0)])
def test_outlets_are_groups_only_if_each_label_has_many(read, outlets, groups):
    rows = "".join(f"a,{'fake' if n % 2 else 'real'},o{n % outlets}\n" for n in range(48))
    assert len({row.group for row in read(f"text,label,publisher\n{rows}")} - {None}) == groups


def test_a_named_group_and_a_split_are_taken_as_they_are(read):
    [row] = read("text,label,topic,split\na,fake,flu,Validation\n", columns=(("group", "topic"),))
    assert (row.group, row.split) == ("flu", "dev")


@pytest.mark.parametrize(
    ("name", "fake", "counts", "first_id", "start"),
    [
        ("Constraint_Test.xlsx", None, (0, 0, 2_140), "1", "Our daily"),
        ("Constraint_Train.csv", None, (3_060, 3_360, 0), "1", "The CDC"),
        ("buzzfeed_webis.zip", None, (3, 37, 0), "0000", "The Impact"),
        ("fakenewsnet_politifact.zip", None, (20, 20, 0), "politifact11773", "Virginia"),
        ("isot_sample_Fake.csv", None, (40, 0, 0), "2", "Donald"),
        ("isot_sample_True.csv", None, (0, 40, 0), "2", "As U.S."),
        ("kaggle_fake_news_sample100.csv", "1", (23, 17, 0), "13815", "How To"),
        ("liar.tsv", None, (13, 18, 9), "2635.json", "Says the"),
        ("mcintire_sample.csv", None, (21, 19, 0), "8476", "You Can"),
        ("monkeypox.csv", "1", (0, 40, 0), "18", "Much of"),
        ("politifact_2025.csv", None, (31, 4, 5), "2", "There was"),
        ("recovery.csv", "0", (0, 40, 0), "0", "No evidence"),
    ],
)
def test_data_sets_are_read_as_published(data, name, fake, counts, first_id, start):
    path = data / "as_published" / name
    if fake:
        with pytest.raises(InputError, match="--fake VALUE"):
            read_labelled([path])
    rows = read_labelled([path], Layout(fake=(fake,) if fake else ()))[path]
    found = Counter(row.fake for row in rows)
    assert (found[True], found[False], found[None]) == counts
    assert rows[0].item.id == first_id
    assert rows[0].item.wording.startswith(start)
    assert list(read_items(path)) == [row.item for row in rows]


def test_published_accounts_score_as_the_prepared_ones_do(data, scorer):
    published = list(read_items(data / "as_published/monkeypox.csv"))
    prepared = {item.id: item for item in read_items(data / "posts/monkeypox.jsonl.gz")}
    expected = scorer.score([prepared[f"main-{item.id}"] for item in published])
    assert published[0].author.followers == 3_696
    assert [v.experts for v in scorer.score(published)] == [v.experts for v in expected]
