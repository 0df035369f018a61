"""A wiki in a temporary folder, driven through the binary that WIKICELL_BINARY names."""

import json
import os
import queue
import subprocess
import threading
import urllib.request
from pathlib import Path

import pytest

PATIENCE_SECONDS = 120


class Wiki:
    def __init__(self, binary, root):
        self.binary = binary
        self.root = root
        self.origin = None
        self._server = None
        (root / "docs").mkdir()

    def write(self, name, text):
        """Puts a file in the folder that `serve` imports."""
        file = self.root / "docs" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")

    def run(self, *words, input=None):
        """Runs a command that must succeed, and gives its JSON, if it printed any."""
        done = self._attempt(words, input)
        assert done.returncode == 0, f"{words} failed: {done.stdout}{done.stderr}"
        return json.loads(done.stdout) if done.stdout.strip() else None

    def fail(self, *words):
        """Runs a command that must fail, and gives its message."""
        done = self._attempt(words, None)
        assert done.returncode != 0, f"{words} worked"
        return done.stderr

    def token(self, user, *options):
        """Gives the secret of a new token, for an account that exists."""
        return self.run("token", "create", "--user", user, *options)["token"]

    def serve(self, *options, folder="docs", listen="127.0.0.1:0"):
        """Gives the server's origin once it is ready."""
        assert self._server is None, "a data folder has one server"
        self._server = subprocess.Popen(
            self._command("serve", *([folder] if folder else []), "--listen", listen, *options),
            cwd=self.root,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        lines = queue.SimpleQueue()
        threading.Thread(target=drain, args=(self._server.stderr, lines), daemon=True).start()
        while (line := lines.get(timeout=PATIENCE_SECONDS)) is not None:
            event = json.loads(line) if line.startswith("{") else {}
            if "address" in event:
                self.origin = f"http://{event['address']}"
            if event.get("message") == "ready":
                return self.origin
        pytest.fail("the server ended before it was ready; its log is in the captured output")

    def call(self, token, tool, arguments):
        """Calls a tool over plain HTTP, and gives the JSON of the answer's first block."""
        params = {"name": tool, "arguments": arguments}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        request = urllib.request.Request(
            f"{self.origin}/_mcp",
            json.dumps(message).encode(),
            {"Authorization": f"Bearer {token}", "Content-Type": "application/json"},
        )
        with urllib.request.urlopen(request, timeout=PATIENCE_SECONDS) as response:
            answer = json.load(response)
        assert "result" in answer, answer
        return json.loads(answer["result"]["content"][0]["text"])

    def stop(self):
        if self._server is not None:
            self._server.terminate()
            try:
                self._server.wait(PATIENCE_SECONDS)
            finally:
                self._server.kill()
                self._server = None

    def _attempt(self, words, input):
        command = self._command(*words)
        return subprocess.run(command, cwd=self.root, input=input, capture_output=True, text=True)

    def _command(self, *words):
        return [self.binary, "--json", "--data", self.root / "data", *words]


def drain(log, lines):
    """A full pipe would block the server. pytest shows what is printed when a test fails."""
    with log:
        for line in log:
            print(line, end="")
            lines.put(line)
    lines.put(None)


@pytest.fixture
def wiki(tmp_path, monkeypatch):
    binary = Path(os.environ.get("WIKICELL_BINARY", "")).absolute()
    if not binary.is_file():
        pytest.fail("set WIKICELL_BINARY to a built wikicell, such as target/debug/wikicell")
    # A developer's own database must never be the one under test.
    monkeypatch.delenv("WIKICELL_DATABASE_URL", raising=False)
    wiki = Wiki(binary, tmp_path)
    yield wiki
    wiki.stop()
