//! Components for tests: committed ones, and small ones written in WebAssembly text.

use serde_json::{Value, json};

use super::Wiki;

pub fn manifest(name: &str, version: &str) -> Value {
    let tool = json!({"name": "greet", "title": "Greet", "description": "Greets.", "inputSchema": {"type": "object", "properties": {}}});
    json!({"name": name, "version": version, "description": "For tests", "tools": [tool]})
}

/// Describes itself with `manifest`, and answers every call with its version as JSON. `imports` go
/// into the component, and `fields` into its module.
pub fn component(manifest: &Value, imports: &str, fields: &str) -> Vec<u8> {
    let (answer, manifest) =
        (json!({"version": manifest["version"]}).to_string(), manifest.to_string());
    let escaped =
        |bytes: &[u8]| bytes.iter().map(|byte| format!("\\{byte:02x}")).collect::<String>();
    // The manifest's place; a result with one block; that block.
    let words = [1024, manifest.len(), 0, 20, 1, 0, 512, answer.len()]
        .map(|word| (word as u32).to_le_bytes());
    let (words, answer, manifest) =
        (escaped(&words.concat()), escaped(answer.as_bytes()), escaped(manifest.as_bytes()));
    let text = format!(
        r#"(component {imports}
          (core module $code
            (memory (export "memory") 8)
            (data (i32.const 0) "{words}") (data (i32.const 512) "{answer}") (data (i32.const 1024) "{manifest}")
            (func (export "realloc") (param i32 i32 i32 i32) (result i32) (i32.const 400000))
            (func (export "describe") (result i32) (i32.const 0))
            (func (export "call") (param i32 i32 i32 i32) (result i32) (i32.const 8))
            {fields})
          (core instance $code (instantiate $code))
          (alias core export $code "memory" (core memory $memory))
          (type $own-block (variant (case "text" string) (case "json" string)))
          (export $block "block" (type $own-block))
          (type $own-error (record (field "code" string) (field "message" string) (field "details" (option string))))
          (export $error "error" (type $own-error))
          (func (export "describe") (result string) (canon lift (core func $code "describe") (memory $memory)))
          (func (export "call") (param "name" string) (param "arguments" string) (result (result (list $block) (error $error)))
            (canon lift (core func $code "call") (memory $memory) (realloc (core func $code "realloc")))))"#
    );
    wat::parse_str(text).unwrap()
}

impl Wiki {
    /// Puts it in `plugin.wasm`.
    pub fn offer(&self, component: &[u8]) {
        std::fs::write(self.root.path().join("plugin.wasm"), component).unwrap();
    }

    #[track_caller]
    pub fn install(&self, manifest: &Value) -> Value {
        self.offer(&component(manifest, "", ""));
        self.run("plugin install plugin.wasm --yes")
    }

    #[track_caller]
    pub fn install_misbehave(&self) -> Value {
        self.share_compiled_code();
        self.offer(include_bytes!("../../components/misbehave.wasm"));
        self.run("plugin install plugin.wasm --yes")
    }
}
