"""The commands, a real server and a real browser."""

import re
import subprocess
from unittest import mock

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from assay_cli.main import app
from assay_server.access.policy import POLICY, Policy
from assay_server.workers import first
from assay_server.workers.process import Plan
from assay_store import retention
from assay_store.accounts import links, logins
from tests.callers import PASSWORD
from tests.programs import get, serving, wait_until


def run(*args, stdin=None):
    result = CliRunner().invoke(app, args, input=stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_an_operator_needs_no_browser(sqlite, cheap_hashes):
    run("accounts", "add", "root", "--role", "admin", "--password-stdin", stdin=f"{PASSWORD}\n")
    assert logins.log_in(sqlite, "root", PASSWORD, "here").account.role == "admin"
    run("accounts", "reset", "root", "--password-stdin", stdin="seven quiet lanterns")
    assert logins.log_in(sqlite, "root", "seven quiet lanterns", "here")
    for name in ("ann", "bob"):
        url = run("accounts", "add", name, "--url", "https://assay.example/")
        assert links.account_of(sqlite, url.strip().split("assay.example/setup?key=")[1]) == name
        run("accounts", "disable", name)
    run("accounts", "enable", "ann")
    run("accounts", "role", "ann", "admin")
    assert run("accounts", "list").splitlines() == [
        "ann\tadmin\tno password",
        "bob\tmoderator\tdisabled",
        "root\tadmin\tactive",
    ]
    secret = run("tokens", "add", "feed", "--scope", "report", "--scope", "score")
    assert re.fullmatch(r"assay_[\w-]{43}\n", secret)
    run("tokens", "revoke", "feed")
    assert run("tokens", "list") == "feed\tscore,report\tcommand line\trevoked\n"


@pytest.mark.parametrize(
    "args", [("tokens", "add", "x", "--scope", "all"), ("serve", "--trusted-proxy", "nginx")]
)
def test_a_wrong_option_is_named(args):
    result = CliRunner().invoke(app, args)
    assert (result.exit_code, "expected" in result.output.lower()) == (2, True)


@pytest.mark.parametrize(
    ("host", "is_required"),
    [("localhost", False), ("::1", False), ("0.0.0.0", True), ("::", True), ("", True)],
)
def test_a_server_beyond_loopback_requires_tokens(scorer, sqlite, monkeypatch, host, is_required):
    monkeypatch.setattr(first, "run_loop", mock.Mock())
    monkeypatch.setattr(first, "_serve", serve := mock.Mock())
    first.run(scorer, sqlite, Plan(mock.Mock(), Policy(), scorer.model), 1, (host, 8080))
    own, plan = serve.call_args.args[:2]
    assert own[POLICY].require_token == plan.policy.require_token == is_required


def test_from_the_printed_link_to_a_second_person_and_a_token(
    browser, sqlite, tmp_path, monkeypatch
):
    monkeypatch.setenv("ASSAY_REQUIRE_TOKEN", "1")
    monkeypatch.setenv("ASSAY_RETENTION_DAYS", "30")
    log = tmp_path / "log"

    def press(page, name):
        page.get_by_role("button", name=name).click()

    def choose_password(page, repeated=PASSWORD):
        page.get_by_label("characters or more").fill(PASSWORD)
        page.get_by_label("The same again").fill(repeated)
        press(page, "and log in")

    with (
        log.open("w") as output,
        serving("--device", "cpu", stdout=output, stderr=subprocess.STDOUT) as url,
        browser.new_page() as admin,
        browser.new_page() as guest,
    ):
        assert retention.days(sqlite) == 30
        link = wait_until(lambda: re.search(r"http\S+/setup\S+", log.read_text()))[0]
        referers = []
        admin.on("request", lambda request: referers.append(request.headers.get("referer", "")))
        admin.goto(link)
        admin.get_by_label("Name").fill("root")
        choose_password(admin, "something else entirely")
        expect(admin.get_by_role("alert")).to_contain_text("two passwords differ")
        choose_password(admin)
        admin.wait_for_url(f"{url}/")
        assert any(referers)
        assert not any("key" in referer for referer in referers)
        assert admin.evaluate("document.cookie") == ""
        assert guest.goto(link).status == 403

        admin.goto(f"{url}/people")
        admin.get_by_label("Name").fill("ann")
        press(admin, "Add and get a link")
        guest.goto(admin.locator("#link").inner_text())
        choose_password(guest)
        guest.wait_for_url(f"{url}/")
        guest.goto(f"{url}/account")
        press(guest, "Log out")
        guest.wait_for_url(f"{url}/login")
        guest.goto(f"{url}/account?from=a%20link")
        guest.get_by_label("Name").fill("ann")
        guest.get_by_label("Password").fill(PASSWORD)
        press(guest, "Log in")
        guest.wait_for_url(f"{url}/account?from=a%20link")
        press(admin, re.compile("Disable.*ann"))
        expect(admin.get_by_role("button", name="Enable")).to_be_visible()
        guest.reload()
        expect(guest.get_by_role("heading", name="Log in")).to_be_visible()

        admin.goto(f"{url}/tokens")
        admin.get_by_label("Name").fill("feed")
        press(admin, "Make token")
        secret = admin.locator("#secret").inner_text()
        headers = {"Authorization": f"Bearer {secret}"}
        assert (get(f"{url}/metrics")[0], get(f"{url}/metrics", headers)[0]) == (401, 200)
        press(admin, "Revoke")
        expect(admin.get_by_text("Revoked 2")).to_be_visible()
        assert secret not in admin.content()
        assert get(f"{url}/metrics", headers)[0] == 401
    assert PASSWORD not in log.read_text()
