import os
from contextlib import closing
from pathlib import Path

import hypothesis
import pytest
from playwright.sync_api import sync_playwright

from assay import Scorer
from assay_store.database import Database
from benchmarks.postgres import PROGRAMS, Postgres
from benchmarks.stream.jobs import wait_for
from benchmarks.stream.topics import Topics
from local_broker import LocalBroker, free_port
from tests import samples
from tests.programs import need, node_file, serving
from tests.secured import Secured

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("ASSAY_FAIL_ON_SKIP") and "gpu" not in item.keywords:
        report.outcome = "failed"
        report.longrepr = f"CI allows no skip: {report.longrepr}"
    return report


def pytest_terminal_summary(terminalreporter):
    """pytest's own summary groups skips by line, and so does not name the tests."""
    for report in terminalreporter.stats.get("skipped", []):
        terminalreporter.line(f"SKIPPED {report.nodeid}: {report.longrepr[2].split(': ', 1)[-1]}")


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("ASSAY_DATA")
    if not folder:
        pytest.skip("needs the research data: set ASSAY_DATA to its folder")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def _session_home(tmp_path_factory):
    """No test, and no fixture that outlives one, may touch the user's own database."""
    os.environ["ASSAY_HOME"] = str(tmp_path_factory.mktemp("home"))
    os.environ.pop("ASSAY_DB", None)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ASSAY_HOME", str(folder := tmp_path_factory.mktemp("home")))
    return folder


@pytest.fixture(scope="session")
def postgres():
    if not PROGRAMS:
        pytest.skip("needs PostgreSQL: apt-get install postgresql")
    # Only a power cut would tell, and with it a restart takes half a minute.
    with Postgres(fsync=False) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, home):
    if request.param == "sqlite":
        yield str(home / "assay.db")
        return
    server = request.getfixturevalue("postgres")
    yield (url := server.new_database())
    # Its 500 files are far quicker to remove now than once they have reached the disk.
    server.drop_database(url)


@pytest.fixture
def database(database_url):
    """Empty, once of each kind."""
    with closing(Database.open(database_url)) as opened:
        yield opened


@pytest.fixture
def sqlite(home):
    """The default database, which a command that this test runs also opens."""
    with closing(Database.open()) as opened:
        yield opened


@pytest.fixture(scope="session")
def scorer():
    return Scorer.load(device="cpu")


@pytest.fixture(scope="session")
def server_database(tmp_path_factory):
    """The one that `server` uses. Tests share it, so each should choose names of its own."""
    with closing(Database.open(tmp_path_factory.mktemp("server") / "assay.db")) as opened:
        yield opened


@pytest.fixture(scope="session")
def server(server_database):
    with serving("--device", "cpu", "--db", server_database.name) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    path = need("chromium")
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=path, args=[offline])


@pytest.fixture(scope="session")
def axe():
    return node_file("axe-core/axe.min.js").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def secured(tmp_path_factory):
    need("openssl")
    return Secured(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="session")
def broker(secured, tmp_path_factory):
    need("java")
    need("mvn")
    with LocalBroker(tmp_path_factory.mktemp("kafka"), free_port(), secured.properties) as running:
        # It makes its topic of offsets when it is first asked about a group.
        wait_for(lambda: Topics(running.address).committed() == 0)
        yield running


@pytest.fixture(scope="session")
def kafka(broker):
    """The address of the listener that asks for no login."""
    return broker.address


@pytest.fixture(scope="session")
def recipe_file(tmp_path_factory):
    """The real `gated` recipe, with a tiny transformer and a small table of n-grams."""
    from assay_training.recipe_files import BUILT_IN

    folder = tmp_path_factory.mktemp("recipe")
    transformer = samples.write_tiny_transformer(folder / "transformer")
    text = (BUILT_IN / "gated.toml").read_text()
    for old, new in {
        "sentence-transformers/all-MiniLM-L6-v2": transformer.as_posix(),
        "bits = 20": "bits = 14",
        "max_tokens = 64": "max_tokens = 24",
        "learning_rate = 2e-4": "learning_rate = 3e-3\ndropout = 0.1",
    }.items():
        assert old in text
        text = text.replace(old, new)
    path = folder / "tiny.toml"
    path.write_text(text)
    return path


@pytest.fixture(scope="session")
def labelled_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "posts.jsonl"
    return samples.write_rows(path, samples.labelled_rows(900))


@pytest.fixture(scope="session")
def fitted(recipe_file, labelled_file, tmp_path_factory):
    from assay_training.recipe_files import load_recipe
    from assay_training.sources import Sources
    from assay_training.training import train

    run = tmp_path_factory.mktemp("run")
    return train(load_recipe(str(recipe_file)), Sources([labelled_file]), run)


@pytest.fixture(scope="session")
def bundle(fitted, tmp_path_factory):
    from assay_export.writer import write_bundle

    folder = tmp_path_factory.mktemp("bundle")
    write_bundle(fitted, folder)
    return folder


@pytest.fixture(scope="session")
def embedder_folder(tmp_path_factory):
    from tests.embedders import write_tiny_embedder

    return write_tiny_embedder(tmp_path_factory.mktemp("embedder"))
