//! Finds or installs the one compiler that components are built with, so that their bytes repeat.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::run;

const VERSION: &str = "1.96.0";
pub const TARGET: &str = "wasm32-unknown-unknown";

/// The folder that holds its `bin/rustc` and `bin/cargo`.
pub fn find() -> Result<PathBuf> {
    let home = std::env::home_dir().context("there is no home folder")?;
    let cache =
        std::env::var_os("XDG_CACHE_HOME").map_or_else(|| home.join(".cache"), PathBuf::from);
    let cached = cache.join(format!("wikicell/rust-{VERSION}"));
    let installed = || {
        let from_rustup = format!("+{VERSION}");
        sysroot(&cached.join("bin/rustc"), &[])
            .or_else(|| sysroot("rustc".as_ref(), &[]))
            .or_else(|| sysroot("rustc".as_ref(), &[&from_rustup]))
    };
    if let Some(found) = installed() {
        return Ok(found);
    }
    if Command::new("micromamba").arg("--version").output().is_ok() {
        let packages = [format!("rust={VERSION}"), format!("rust-std-{TARGET}={VERSION}")];
        run(Command::new("micromamba")
            .args(["create", "-y", "-q", "-c", "conda-forge", "-p"])
            .arg(&cached)
            .args(packages))?;
    } else {
        run(Command::new("rustup").args([
            "toolchain",
            "install",
            VERSION,
            "--profile",
            "minimal",
            "--target",
            TARGET,
        ]))?;
    }
    installed()
        .with_context(|| format!("Rust {VERSION} with the target {TARGET} could not be installed"))
}

fn sysroot(rustc: &Path, arguments: &[&str]) -> Option<PathBuf> {
    let ask = |question: &str| {
        let output = Command::new(rustc)
            .args(arguments)
            .arg(question)
            .env("RUSTUP_AUTO_INSTALL", "0")
            .output();
        String::from_utf8(output.ok()?.stdout).ok()
    };
    let sysroot = PathBuf::from(ask("--print=sysroot")?.trim());
    (ask("--version")?.starts_with(&format!("rustc {VERSION} "))
        && sysroot.join("lib/rustlib").join(TARGET).is_dir())
    .then_some(sysroot)
}
