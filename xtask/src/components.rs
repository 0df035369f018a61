//! Builds the components that are committed, so that the host builds without a wasm target.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wit_component::ComponentEncoder;

use crate::toolchain::{self, TARGET};
use crate::{repository, run, target_folder};

/// Folders of plugins, each with the folder that their components go to.
const FOLDERS: [(&str, &str); 2] =
    [("plugins", "plugins/components"), ("tests/plugins", "tests/components")];

/// The stack is reset after every call, so it is kept small. The first memory is large enough for
/// a usual call, because growing it takes a system call.
const LINK_ARGUMENTS: [&str; 2] = ["-zstack-size=131072", "--initial-memory=1048576"];

pub fn build(check: bool) -> Result<()> {
    let plugins = plugins()?;
    let target = target_folder().join("components");
    compile(plugins.iter().map(|(name, _)| &**name), &target)?;
    let mut stale = Vec::new();
    for (name, file) in plugins {
        let module = std::fs::read(
            target.join(format!("{TARGET}/plugin/wikicell_plugin_{}.wasm", name.replace('-', "_"))),
        )?;
        let component = ComponentEncoder::default().validate(true).module(&module)?.encode()?;
        if std::fs::read(&file).is_ok_and(|committed| committed == component) {
            continue;
        }
        if check {
            stale.push(name);
        } else {
            std::fs::write(&file, &component)?;
            eprintln!("wrote {} ({} KB)", file.display(), component.len() / 1000);
        }
    }
    ensure!(
        stale.is_empty(),
        "run `cargo xtask plugins`: these differ from their source: {}",
        stale.join(", ")
    );
    Ok(())
}

/// Each plugin's name, and the file of its component.
fn plugins() -> Result<Vec<(String, PathBuf)>> {
    let mut plugins = Vec::new();
    for (sources, components) in FOLDERS {
        for entry in std::fs::read_dir(repository().join(sources))? {
            let entry = entry?;
            if entry.path().join("Cargo.toml").exists() {
                let name = entry.file_name().display().to_string();
                plugins.push((name.clone(), repository().join(components).join(name + ".wasm")));
            }
        }
    }
    plugins.sort();
    Ok(plugins)
}

fn compile<'a>(names: impl Iterator<Item = &'a str>, target: &Path) -> Result<()> {
    let toolchain = toolchain::find()?;
    let cargo_home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    let cargo_home = cargo_home
        .or_else(|| Some(std::env::home_dir()?.join(".cargo")))
        .context("there is no cargo home")?;
    // Panic messages hold source paths, which must not depend on the machine or on its registry.
    let mut flags = vec![format!("--remap-path-prefix={}=.", repository().display())];
    for registry in std::fs::read_dir(cargo_home.join("registry/src"))? {
        flags.push(format!("--remap-path-prefix={}=crates", registry?.path().display()));
    }
    flags.extend(LINK_ARGUMENTS.map(|argument| format!("-Clink-arg={argument}")));
    run(Command::new(toolchain.join("bin/cargo"))
        .current_dir(repository())
        .args([
            "build",
            "--quiet",
            "--locked",
            "--profile",
            "plugin",
            "--target",
            TARGET,
            "--target-dir",
        ])
        .arg(target)
        .args(names.map(|name| format!("--package=wikicell-plugin-{name}")))
        .env("RUSTC", toolchain.join("bin/rustc"))
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")))
}
