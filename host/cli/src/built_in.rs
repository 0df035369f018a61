//! The plugins that ship in the binary. `cargo xtask plugins` builds them from `plugins/`.

use wikicell_wiki::Result;
use wikicell_wiki::plugins::Plugin;

macro_rules! plugin {
    ($name:literal, on_by_default = $on:literal) => {
        Plugin::built_in(
            include_bytes!(concat!("../../../plugins/components/", $name, ".wasm")),
            include_str!(concat!("../../../plugins/components/", $name, ".json")),
            $on,
        )?
    };
}

pub fn plugins() -> Result<Vec<Plugin>> {
    Ok(vec![
        plugin!("discover", on_by_default = true),
        plugin!("pages", on_by_default = true),
        plugin!("history", on_by_default = true),
        plugin!("edit", on_by_default = true),
        plugin!("glossary", on_by_default = true),
        plugin!("comments", on_by_default = true),
        plugin!("suggest", on_by_default = true),
        plugin!("assets", on_by_default = false),
        plugin!("destructive", on_by_default = false),
        plugin!("releases", on_by_default = false),
    ])
}
