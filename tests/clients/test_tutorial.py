"""Follows docs/writing-plugins.md in each language, and uses the example plugins.

It needs jco and componentize-py on PATH, and in WIKICELL_WASM_TOOLCHAIN the folder of a Rust that
has the WebAssembly target.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
TUTORIAL = REPOSITORY / "docs/writing-plugins.md"
WRITING = ("--scopes", "mcp:write,pages:write")
FOUR_GIB_IN_KIB = 4 << 20


@pytest.fixture
def shell(wiki, tmp_path_factory):
    """Runs a script as an author would, in the wiki's folder, and gives what it printed."""
    toolchain = Path(os.environ.get("WIKICELL_WASM_TOOLCHAIN", "")) / "bin"
    assert (toolchain / "rustc").is_file(), "set WIKICELL_WASM_TOOLCHAIN to a Rust's folder"
    assert not wiki.root.is_relative_to(REPOSITORY), "a project must build outside the repository"
    programs = tmp_path_factory.mktemp("bin")
    (programs / "wikicell").symlink_to(wiki.binary)
    environment = os.environ | {
        "PATH": os.pathsep.join([str(programs), str(toolchain), os.environ["PATH"]]),
        "RUSTC": str(toolchain / "rustc"),
        # The Rust projects have the same dependencies, which are then compiled once.
        "CARGO_TARGET_DIR": str(tmp_path_factory.getbasetemp() / "target"),
        "WIKICELL_DATA": str(wiki.root / "data"),
    }

    def run(script):
        options = {"cwd": wiki.root, "env": environment, "stdout": subprocess.PIPE, "text": True}
        return subprocess.run(["sh", "-ec", script], check=True, **options).stdout

    return run


def code_under(heading, language):
    """The tutorial's code blocks in one language, under one of its second-level headings."""
    section = TUTORIAL.read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    blocks = re.findall(rf"^```{language}\n(.*?)^```$", section, re.MULTILINE | re.DOTALL)
    assert blocks, f"the tutorial has no {language} under {heading}"
    return "".join(blocks)


def install_example(wiki, shell, name):
    built = shutil.ignore_patterns(".wikicell", "target", "Cargo.lock", "*.wasm")
    shutil.copytree(REPOSITORY / "plugins/examples" / name, wiki.root / name, ignore=built)
    wiki.run("plugin", "install", shell(f"wikicell plugin build {name}").strip(), "--yes")


def editor_and_reader(wiki):
    """Gives their tokens. The reader may not read what is under private/."""
    wiki.run("user", "add", "editor", "--group", "editors")
    wiki.run("user", "add", "reader", "--group", "readers")
    wiki.run("rule", "add", "--group", "readers", "--deny", "read:pages", "--path", "private")
    return wiki.token("editor", *WRITING), wiki.token("reader", *WRITING)


@pytest.mark.parametrize(
    ("heading", "language", "file"),
    [
        ("Rust", "rust", "src/lib.rs"),
        ("JavaScript", "js", "plugin.js"),
        ("Python", "python", "app.py"),
    ],
)
def test_the_tutorial_gives_a_tool_that_acts_as_its_caller(wiki, shell, heading, language, file):
    printed = shell(code_under("A page to try it on", "sh") + code_under(heading, "sh"))
    assert code_under("What happened", "json") in printed
    assert (wiki.root / f"words-{language}" / file).read_text() == code_under(heading, language)

    wiki.write("private/plan.md", "Three secret words\n")
    editor, reader = editor_and_reader(wiki)
    wiki.serve()

    def count(token, **page):
        return wiki.call(token, "count_words", page)

    assert count(reader, path="hello")["words"] == 5
    plan = count(editor, path="private/plan")
    assert plan["words"] == 3
    assert count(editor, id="", url=plan["url"]) == plan
    assert count(reader, path="private/plan")["error"] == "not-found"
    assert count(reader)["error"] == "invalid"


def test_the_rust_plugin_has_at_most_20_lines():
    assert len(code_under("Rust", "rust").splitlines()) <= 20


def test_stale_pages_ranks_old_pages_by_the_links_that_the_caller_sees(wiki, shell):
    old = "---\nupdated: 2020-01-01\n---\n"
    wiki.write("popular.md", f"{old}[Itself](/popular)\n")
    wiki.write("known.md", f"{old}Text\n")
    wiki.write("fresh.md", "---\nupdated: 2024-01-01\n---\nText\n")
    for name in ("one", "two", "private/three"):
        wiki.write(f"{name}.md", "[A](/popular) [B](/popular#again) [C](/fresh)\n")
    wiki.write("four.md", "[A](/known)\n")
    install_example(wiki, shell, "stale-pages")
    editor, reader = editor_and_reader(wiki)
    wiki.serve()

    def stale(token, **options):
        answer = wiki.call(token, "find_stale_pages", {"before": "2022-01-01"} | options)
        return [(page["path"], page["backlinks"]) for page in answer["pages"]]

    assert stale(editor) == [("popular", 3)]
    assert stale(reader) == []
    wiki.run("plugin", "config", "stale-pages", "minBacklinks", "1")
    assert stale(reader) == [("popular", 2), ("known", 1)]
    assert stale(reader, offset=1) == [("known", 1)]


def test_broken_links_pages_through_more_than_an_answer_holds(wiki, shell):
    for number in range(60):
        links = f"[A](/gone-{number}) [B](/private/plan) [C](/crowded) [D](https://example.com)\n"
        wiki.write(f"notes/{number:02}.md", links)
    wiki.write("crowded.md", " ".join(f"[A](/missing-{number})" for number in range(1200)))
    wiki.write("private/plan.md", "Text\n")
    install_example(wiki, shell, "broken-links")
    wiki.run("config", "set", "mcp.maxResultChars", "2000")
    editor, reader = editor_and_reader(wiki)
    wiki.serve()

    def broken(token, **options):
        found, offset = [], 0
        while offset is not None:
            answer = wiki.call(token, "find_broken_links", options | {"offset": offset})
            found, offset = found + answer["pages"], answer.get("nextOffset")
        return found

    crowded, *notes = broken(editor)
    assert len(crowded["links"]) + crowded["moreLinks"] == 1200
    assert [page["links"] for page in notes] == [[f"/gone-{number}"] for number in range(60)]
    assert broken(reader, path="notes")[0]["links"] == ["/gone-0", "/private/plan"]


def test_decision_log_writes_in_4_gib_and_a_restart_compiles_nothing(wiki, shell, capsys):
    limited = wiki.root / "limited-wikicell"
    binary = shlex.quote(str(wiki.binary))
    limited.write_text(f'#!/bin/sh -e\nulimit -v {FOUR_GIB_IN_KIB}\nexec {binary} "$@"\n')
    limited.chmod(0o755)
    wiki.binary = limited
    install_example(wiki, shell, "decision-log")
    wiki.run("plugin", "config", "decision-log", "page", "team/decisions")
    editor, reader = editor_and_reader(wiki)

    def log(title, token=editor):
        return wiki.call(token, "log_decision", {"title": title, "why": "It is simpler."})

    def compiled_since_last_asked():
        lines = capsys.readouterr().out.splitlines()
        events = [json.loads(line) for line in lines if line.startswith("{")]
        assert any("without the instance pool" in event["message"] for event in events)
        return {event["plugin"] for event in events if event["message"] == "compiling"}

    wiki.serve()
    first_day = datetime.now(UTC).date().isoformat()
    # They race to create the page, and then to change it.
    titles = ["Use SQLite", "Use tabs", "Ship on Mondays"]
    with ThreadPoolExecutor(len(titles)) as threads:
        answers = list(threads.map(log, titles))
    assert all("versionId" in answer for answer in answers), answers
    assert log("Overrule them", reader)["error"] == "forbidden"
    wiki.call(editor, "get_page", {"path": "team/decisions"})
    wiki.stop()
    assert "pages" in compiled_since_last_asked()

    wiki.serve()
    assert "versionId" in log("Keep going")
    outline = wiki.call(editor, "get_page", {"path": "team/decisions"})["outline"]
    wiki.stop()
    assert compiled_since_last_asked() == set()
    days, logged = zip(*(heading["text"].split(": ") for heading in outline), strict=True)
    assert (sorted(logged[:-1]), logged[-1]) == (sorted(titles), "Keep going")
    assert set(days) <= {first_day, datetime.now(UTC).date().isoformat()}
