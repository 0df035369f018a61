"""The official MCP conformance suite. It also fails when an expected failure starts to pass."""

import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.parametrize("revision", ["2026-07-28", "2025-11-25"])
def test_every_scenario_that_applies_passes(wiki, revision):
    # The suite sends no token, and more requests than a guest is allowed.
    wiki.run("config", "set", "mcp.allowAnonymous", "true")
    wiki.run("config", "set", "mcp.rateLimitPerMinute", "0")
    wiki.run("plugin", "install", HERE.parent / "components/test.wasm", "--yes")
    command = [
        HERE / "node_modules/.bin/conformance",
        "server",
        f"--url={wiki.serve()}/_mcp",
        f"--requirements={revision}",
        f"--expected-failures={HERE}/expected-failures/{revision}.yml",
    ]

    suite = subprocess.run(command, cwd=wiki.root, timeout=600)

    assert suite.returncode == 0, "the suite's report is in the captured output"
