"""The release archive, made around the binary under test and used outside the checkout."""

import hashlib
import subprocess
import tarfile
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]


def test_the_archive_serves_its_manual_and_scaffolds_a_plugin(wiki, tmp_path):
    task = ["dist", "--binary", wiki.binary, "--out", tmp_path]
    # Not `cargo xtask`, whose release profile would build the libraries a second time.
    subprocess.run(["cargo", "run", "-q", "--bin", "xtask", *task], cwd=REPOSITORY, check=True)
    [archive] = tmp_path.glob("wikicell-*.tar.gz")
    checksum = hashlib.sha256(archive.read_bytes()).hexdigest()
    assert Path(f"{archive}.sha256").read_text() == f"{checksum}  {archive.name}\n"

    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path)
    root = tmp_path / archive.name.removesuffix(".tar.gz")
    for name in ("LICENSE-MIT", "LICENSE-APACHE", "README.md", "deploy/wikicell.service"):
        assert (root / name).read_bytes() == (REPOSITORY / name).read_bytes()
    assert "#compdef wikicell" in (root / "completions/_wikicell").read_text()
    assert "\nwasmtime v" in (root / "THIRD-PARTY-LICENSES").read_text()

    wiki.binary = root / "wikicell"
    wiki.serve(folder=root / "docs")
    assert wiki.call(wiki.token("admin"), "get_page", {"path": "operations"})["title"]
    wiki.run("plugin", "new", "hello")
    assert (tmp_path / "hello/.wikicell/sdk/wit/plugin.wit").is_file()
