import csv
import io
import json
import os
import re
import subprocess
import sys
from typing import Annotated

import psutil
import pytest
import typer
from typer.testing import CliRunner

from assay import Scorer
from assay.formats.layout import Layout
from assay.limits import PART_BYTES
from assay_cli.options import FakeOption, ManyValuesCommand, layout_from
from tests.bundles import write_bundle
from tests.messages import STATUS, X_PAGE, commit, envelope
from tests.programs import ASSAY, assay, json_lines
from tests.samples import PAGE, POST, labelled_rows, write_rows


def test_results_go_to_standard_output_and_the_device_to_standard_error():
    result = assay("score", "--text", POST["text"])
    assert [verdict["label"] for verdict in json_lines(result.stdout)] == ["flagged"]
    assert " on cpu (" in result.stderr or " on cuda (" in result.stderr


def test_a_bad_line_is_named_and_the_rest_are_scored_in_order(tmp_path):
    (tmp_path / "story.html").write_text(PAGE, encoding="utf-8")
    lines = '{"id": "a", "text": "one"}\n{"id": "b"}\n{"id": "c", "text": "three"}\n'
    result = assay("score", "-", tmp_path / "story.html", stdin=lines)
    assert [verdict["id"] for verdict in json_lines(result.stdout)] == ["a", "c", "story.html"]
    assert "standard input, line 2: text: this field is required" in result.stderr
    assert result.returncode == 1


def test_each_post_of_a_platform_is_scored_and_the_rest_is_counted():
    limit = {"limit": {"track": 1}}
    messages = [X_PAGE, limit, commit(None, operation="delete"), envelope("update", STATUS), limit]
    result = assay("score", stdin="\n".join(map(json.dumps, messages)))
    assert [verdict["id"] for verdict in json_lines(result.stdout)] == ["18", "19", "17"]
    assert "Skipped, with nothing to score: limit 2, deletion 1." in result.stderr
    assert result.returncode == 0


def test_a_piped_table_is_scored_by_the_column_that_is_named():
    table = f"id;words;label\na;{POST['text']};1\nb;too;many;cells\nc;one;0\n"
    result = assay("score", "--column", "text=Words", stdin=table)
    verdicts = [(verdict["id"], verdict["label"]) for verdict in json_lines(result.stdout)]
    assert verdicts == [("a", "flagged"), ("c", "unscored")]
    assert "standard input, row 3: expected 3 cells, got 4" in result.stderr
    assert result.returncode == 1


def test_scoring_a_text_imports_no_other_command_and_no_reader_that_it_does_not_need():
    script = "import sys, atexit; atexit.register(lambda: print(*sys.modules))\n"
    script += "import assay_cli.__main__"
    command = [sys.executable, "-c", script, "score", "--text", POST["text"]]
    modules = set(subprocess.check_output(command, text=True).split())
    assert {"assay.formats.files", "assay_cli.score"} <= modules
    assert not modules & {"assay.formats.tables", "python_calamine", "charset_normalizer"}
    assert not modules & {"assay_cli.serve", "ada_url", "py3langid", "sqlalchemy"}


def test_every_command_is_listed_and_a_mistyped_one_is_put_right():
    from assay_cli.main import app

    listed = CliRunner().invoke(app, ["-h"]).stdout
    assert all(f" {name} " in listed for name in ("score", "cross-validate", "facts", "feed"))
    assert "Did you mean 'score'" in CliRunner().invoke(app, ["scoer"]).stderr


def test_workers_give_the_same_output_and_reports_as_one_process(tmp_path):
    lines = [json.dumps(row | {"padding": "x" * 2_000}) for row in labelled_rows(800)]
    lines[5], lines[500], lines[700] = "{}", '{"limit": {"track": 1}}', "[1"
    (path := tmp_path / "many.jsonl").write_text("\n".join(lines))
    assert path.stat().st_size > 3 * PART_BYTES
    command = "score", path, "--format=csv", "--model", write_bundle(tmp_path, "small")
    one, three = (assay(*command, "--workers", count) for count in "13")
    assert (three.returncode, three.stdout, three.stderr) == (1, one.stdout, one.stderr)
    assert len(three.stdout.splitlines()) == 1 + 797
    assert re.findall(r"line \d+|limit 1", three.stderr) == ["line 6", "line 701", "limit 1"]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the workers are threads")
@pytest.mark.parametrize("victim", ["parent", "worker"])
def test_when_a_process_is_killed_the_others_end(victim):
    part = (json.dumps(POST | {"padding": "x" * PART_BYTES}) + "\n").encode()
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*ASSAY, "score", "--device=cpu", "--workers=2"], **pipes) as process:
        # It cannot have read so much without starting its workers.
        process.stdin.write(4 * part)
        process.stdin.flush()
        workers = psutil.Process(process.pid).children()
        assert len(workers) == 2
        (process if victim == "parent" else workers[0]).kill()
        # Each holds the pipes open for as long as it lives.
        _, errors = process.communicate(part if victim == "worker" else None, timeout=30)
    assert (b"a worker was killed" in errors) == (victim == "worker")


def test_options_give_a_layout():
    assert layout_from(None) == Layout()
    assert layout_from(["Text = a=b"], ["1"]) == Layout((("text", "a=b"),), fake=("1",))


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([["body"]], "expected FIELD=NAME"),
        ([["txet=body"]], "no field 'txet'. Name one of: text, "),
        ([["text=0"]], "numbered from 1"),
        ([None, ["1"], ["1.0"]], "both --fake and --real"),
    ],
)
def test_a_mistaken_layout_is_refused(args, message):
    with pytest.raises(typer.BadParameter, match=message):
        layout_from(*args)


def test_only_an_option_of_many_values_takes_the_words_after_it():
    app = typer.Typer()

    @app.command(cls=ManyValuesCommand)
    def train(
        recipe: str,
        data: Annotated[list[str], typer.Option(metavar="FILE...")],
        fake: FakeOption = None,
    ):
        print(recipe, data, fake)

    result = CliRunner().invoke(app, ["--data", "a", "b", "--fake", "1", "gated"])
    assert result.stdout == "gated ['a', 'b'] ['1']\n"


def test_csv_output_holds_no_formula():
    result = assay("score", "--format", "csv", stdin=json.dumps(POST | {"id": "=1+1"}))
    [row] = csv.DictReader(io.StringIO(result.stdout))
    assert (row["id"], row["label"]) == ("'=1+1", "flagged")
    assert 0 < float(row["social"]) < 1


def test_the_table_explains_and_passes_no_escape_to_the_terminal():
    result = assay("score", "--format", "table", "--explain", "--text", f"\x1b[2J{POST['text']}")
    _, row, reason = result.stdout.splitlines()
    assert row.startswith("flagged")
    assert "The score was raised most by" in reason
    assert "\x1b" not in result.stdout


def test_an_operator_sets_the_budget_of_false_alarms_from_the_environment():
    result = assay(
        "score", "--text", POST["text"], env=os.environ | {"ASSAY_FALSE_ALARMS": "0.002"}
    )
    assert json_lines(result.stdout)[0]["model"] == Scorer.load(false_alarms=0.002).model
    assert "With a budget of 0.002, it flags posts from" in result.stderr


def test_a_closed_pipe_ends_quietly(tmp_path):
    path = write_rows(tmp_path / "many.jsonl", labelled_rows(5_000))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [*ASSAY, "score", path, "--model", write_bundle(tmp_path, "small"), "--workers=2"]
    with subprocess.Popen(command, **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert len(process.stderr.readlines()) == 1


def test_train_export_evaluate_and_score_work_together(recipe_file, tmp_path):
    rows = labelled_rows(1_100)
    first, second, held, test = (
        write_rows(tmp_path / f"{name}.jsonl", rows[start:end])
        for name, start, end in [("a", 0, 350), ("b", 350, 700), ("v", 700, 900), ("t", 900, 1_100)]
    )
    out = tmp_path / "model"
    trained = assay("train", recipe_file, "--data", first, second, "--val", held, "--out", out)
    assert (trained.returncode, trained.stdout) == (0, ""), trained.stderr
    assert "Training on 700 rows, with 200 for validation" in trained.stderr
    assert "encoder: fitting" in trained.stderr

    assert assay("export", f"{out}.run", "--out", tmp_path / "again").returncode == 0
    assert Scorer.load(tmp_path / "again").model == Scorer.load(out).model

    evaluated = assay("evaluate", test, "--model", out, "--format", "json")
    figures = json.loads(evaluated.stdout)
    verdicts = json_lines(assay("score", test, env=os.environ | {"ASSAY_MODEL": str(out)}).stdout)
    right = [(v["score"] >= 0.5) == (int(v["id"]) % 2 == 0) for v in verdicts]
    assert figures["accuracy"] == sum(right) / 200 > 0.9
    assert figures["auc"] > max(figures["auc_text_alone"], figures["auc_author_alone"])
    assert "warning" not in evaluated.stderr
    assert "350 of these rows were used" in assay("evaluate", first, "--model", out).stderr


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["score", "--text", "a", "--model", "absent"], "absent is not a bundle"),
        (["evaluate", "-"], "no row is labelled"),
        (["train", "gatde", "--out", "model"], "one of: bert-ensemble, default"),
        (["export", "absent", "--out", "model"], "no finished run"),
    ],
)
def test_a_mistake_gets_one_line_with_the_remedy(args, message, tmp_path):
    result = assay(*args, stdin=json.dumps(POST), cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr


def test_a_port_in_use_is_named(server):
    result = assay("serve", "--workers", 1, "--port", server.rsplit(":", 1)[1])
    assert result.returncode == 1
    assert "Choose another --port" in result.stderr
