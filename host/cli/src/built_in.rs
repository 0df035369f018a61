//! The plugins that ship in the binary. `cargo xtask plugins` builds them from `plugins/`.

use anyhow::Result;
use wikicell_sandbox::{Budget, Sandbox, Source};

macro_rules! component {
    ($name:literal) => {
        include_bytes!(concat!("../../../plugins/components/", $name, ".wasm"))
    };
}

/// Each with whether a new site has it on.
const BUILT_IN: &[(&[u8], bool)] = &[(component!("discover"), true), (component!("pages"), true)];

pub async fn load() -> Result<Sandbox> {
    let source = |&(component, is_on_by_default)| Source {
        component,
        is_on_by_default,
        budget: Budget::default(),
    };
    Ok(Sandbox::load(&BUILT_IN.iter().map(source).collect::<Vec<_>>()).await?)
}
