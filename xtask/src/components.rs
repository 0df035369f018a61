//! Builds the components that are committed, so that the host builds without a wasm target.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use wikicell_sandbox::{Compiler, Sandbox};
use wikicell_wiki::hash_file;
use wikicell_wiki::plugins::{Runner, lint};
use wit_component::ComponentEncoder;

use crate::toolchain::{self, TARGET};
use crate::{repository, run, target_folder};

/// Folders of plugins, each with the folder that their components go to.
const FOLDERS: [(&str, &str); 2] =
    [("plugins", "plugins/components"), ("tests/plugins", "tests/components")];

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
        let mut outputs = vec![(file.clone(), component.clone())];
        if file.starts_with(repository().join(FOLDERS[0].1)) {
            outputs
                .push((file.with_extension("json"), stamped_manifest(&component, &target)?.into()));
        }
        for (file, content) in outputs
            .into_iter()
            .filter(|(file, content)| std::fs::read(file).ok().as_ref() != Some(content))
        {
            if check {
                stale.push(file.file_name().unwrap_or_default().display().to_string());
            } else {
                std::fs::write(&file, &content)?;
                eprintln!("wrote {} ({} KB)", file.display(), content.len() / 1000);
            }
        }
    }
    ensure!(
        stale.is_empty(),
        "run `cargo xtask plugins`: these differ from their source: {}",
        stale.join(", ")
    );
    Ok(())
}

/// The binary embeds this, so that it need not compile a plugin to know its tools.
#[tokio::main]
async fn stamped_manifest(component: &[u8], cache: &Path) -> Result<String> {
    let cache = cache.join("compiled");
    std::fs::create_dir_all(&cache)?;
    let compiler = Compiler { program: std::env::current_exe()?, argument: "compile" };
    let manifest = Sandbox::new(cache, compiler)?.describe(component).await?;
    lint(&manifest, "")?;
    let stamped = json!({"sha256": hash_file(component), "manifest": manifest.parse::<Value>()?});
    Ok(format!("{stamped:#}\n"))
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
    flags.extend(wikicell_sandbox::LINK_ARGUMENTS.map(String::from));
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
