//! Drives each language's own tools to a component.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::project::{self, Language, SDK};

const TARGET: &str = "wasm32-unknown-unknown";

pub fn build(folder: &Path) -> Result<PathBuf> {
    let language = Language::of(folder)?;
    project::write_sdk(folder, language)?;
    let (file, wit) = (format!("{}.wasm", project::name_of(folder)?), format!("{SDK}/wit"));
    let output = format!("--output=./{file}");
    match language {
        Language::Rust => std::fs::write(folder.join(&file), rust(folder)?)?,
        Language::Js => {
            let local = std::path::absolute(folder.join("node_modules/.bin/jco"))?;
            let mut jco = Command::new(if local.exists() { local } else { "jco".into() });
            jco.args([
                "componentize",
                "plugin.js",
                "-w",
                &wit,
                "-n",
                "plugin",
                "--backend",
                "quickjs",
                "--backend-qjs-disable-async",
            ]);
            run(
                jco.arg(format!("--out=./{file}")).current_dir(folder).stdout(std::io::stderr()),
                "npm install --global @bytecodealliance/jco",
            )?;
        }
        Language::Python => {
            let mut componentize = Command::new("componentize-py");
            componentize.args([
                "-d",
                &wit,
                "-w",
                "plugin",
                "componentize",
                "-p",
                ".",
                "-p",
                SDK,
                "app",
                &output,
            ]);
            run(
                componentize.current_dir(folder).stdout(std::io::stderr()),
                "pip install componentize-py",
            )?;
        }
    }
    Ok(folder.join(file))
}

fn rust(folder: &Path) -> Result<Vec<u8>> {
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    let libraries = run(
        rustc.args(["--print", "target-libdir", "--target", TARGET]).current_dir(folder),
        "see https://rustup.rs",
    )?;
    ensure!(
        Path::new(libraries.trim()).exists(),
        "Rust lacks its WebAssembly target; install it: rustup target add {TARGET}"
    );
    let mut cargo = Command::new("cargo");
    cargo.args([
        "rustc",
        "--lib",
        "--release",
        "--target",
        TARGET,
        "--message-format=json-render-diagnostics",
        "--",
    ]);
    cargo.args(wikicell_sandbox::LINK_ARGUMENTS).current_dir(folder);
    let messages = run(&mut cargo, "see https://rustup.rs")?;
    let mut files = messages
        .lines()
        .filter_map(|line| line.parse::<Value>().ok()?["filenames"][0].as_str().map(str::to_owned));
    let module = files
        .rfind(|file| file.ends_with(".wasm"))
        .context("cargo made no .wasm file; set crate-type = [\"cdylib\"] under [lib]")?;
    wit_component::ComponentEncoder::default()
        .validate(true)
        .module(&std::fs::read(module)?)?
        .encode()
}

/// Gives what it printed on stdout.
fn run(command: &mut Command, how_to_install: &str) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = match command.stderr(Stdio::inherit()).output() {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            bail!("{program} is missing; install it: {how_to_install}")
        }
        output => output.with_context(|| format!("cannot run {program}"))?,
    };
    ensure!(output.status.success(), "{program} failed; its messages are above");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
