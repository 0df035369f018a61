"""Official clients that are given only the URL, and a person who answers them in Chromium."""

import json
import re
import shutil
import socket
import subprocess
import sys
import threading
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import PATIENCE_SECONDS
from playwright.sync_api import expect, sync_playwright

HERE = Path(__file__).parent
DEPLOY = "# Deploy\n\nNever on a Friday.\n"
PASSWORD = "only for this test"


@pytest.fixture
def page(wiki):
    """A tab in which the administrator of a served wiki is signed in."""
    wiki.write("ops/deploy.md", DEPLOY)
    origin = wiki.serve()
    chromium = shutil.which("chromium")
    assert chromium, "install chromium, as .ci/install-tools does"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        secret = wiki.run("user", "link", "admin")["url"].rsplit("/", 1)[1]
        page.goto(f"{origin}/_login/{secret}")
        page.get_by_role("main").get_by_role("button", name="Sign in").click()
        page.wait_for_url("**/_profile")
        yield page


@contextmanager
def running(*command, **options):
    """A client would wait for ever for a browser that has failed."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        deadline = threading.Timer(PATIENCE_SECONDS, process.kill)
        deadline.start()
        try:
            yield process
        finally:
            deadline.cancel()
            process.kill()


def address_from(output):
    for line in output:
        print(line, end="")
        if line.strip().startswith("http://"):
            return line.strip()
    pytest.fail("the client ended with no address to open")


def allow(page):
    expect(page.get_by_role("heading", level=1)).to_contain_text("an app on this computer")
    page.get_by_role("button", name="Allow").click()


@pytest.mark.parametrize(
    "command",
    [
        pytest.param([sys.executable, HERE / "oauth_client.py", "auto"], id="python"),
        pytest.param([sys.executable, HERE / "oauth_client.py", "legacy"], id="python-legacy"),
        pytest.param(["node", HERE / "oauth_client.js", "sdk"], id="typescript-1"),
        pytest.param(["node", HERE / "oauth_client.js", "client"], id="typescript-2"),
    ],
)
def test_a_client_registers_is_allowed_calls_and_refreshes(wiki, page, command):
    with running(*command, f"{wiki.origin}/_mcp") as client:
        page.goto(address_from(client.stdout))
        allow(page)
        before, after = map(json.loads, client.stdout)
        assert client.wait() == 0

    assert before["text"] == after["text"] == DEPLOY
    assert before["refreshToken"] != after["refreshToken"]
    [grant] = [token for token in wiki.run("token", "list") if token.get("clientId")]
    assert grant["name"] == "Notebook"
    assert all(scope.endswith(":read") for scope in grant["scopes"])


def test_connect_leads_through_sign_in_and_back(wiki, page, monkeypatch):
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_role("button", name="Set the password").click()
    page.wait_for_url("**/_profile?saved")
    page.context.clear_cookies()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(wiki.root))
    monkeypatch.delenv("WIKICELL_TOKEN", raising=False)

    command = [wiki.binary, "connect", wiki.origin, "--no-browser"]
    with running(*command, stderr=subprocess.STDOUT) as connect:
        page.goto(address_from(connect.stdout))
        page.get_by_label("Name").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_label("Password").press("Enter")
        page.get_by_label("pages: read and write").check()
        page.get_by_label("Only in these folders").fill("ops")
        allow(page)
        expect(page.locator("body")).to_contain_text("You can close this tab")
        assert connect.wait() == 0

    new = {"path": "ops/new", "title": "New", "content": "Text", "reason": "Testing"}
    assert not wiki.run("call", "create_page", json.dumps(new), "--url", wiki.origin).get("isError")
    [grant] = [token for token in wiki.run("token", "list") if token.get("clientId")]
    assert grant["paths"] == ["ops"]


def test_both_authorization_scenarios_of_the_conformance_suite_pass(wiki, page):
    registration = json.dumps({"redirect_uris": ["http://127.0.0.1/callback"]}).encode()
    with urllib.request.urlopen(f"{wiki.origin}/_oauth/register", registration) as response:
        client_id = json.load(response)["client_id"]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [
        HERE / "node_modules/.bin/conformance",
        "authorization",
        f"--url={wiki.origin}",
        f"--client-id={client_id}",
        f"--resource={wiki.origin}/_mcp",
        f"--port={port}",
    ]

    with running(*command, cwd=wiki.root) as suite:
        page.goto(address_from(suite.stdout))
        allow(page)
        report = suite.stdout.read()
        assert suite.wait() == 0, report

    # A scenario that is skipped does not fail the suite.
    for scenario in ["authorization-server-metadata-endpoint", "authorization-code-grant"]:
        assert re.search(rf"{scenario}: [1-9]\d* passed, 0 failed", report), report
