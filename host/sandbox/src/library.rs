//! Compiled components, in memory and in a private folder. Both are only caches.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::RwLock;
use tokio::sync::{OnceCell, Semaphore};
use wasmtime::component::{Component, HasSelf, Linker};
use wasmtime::{Engine, Result, bail};
use wikicell_wiki::Door;
use wikicell_wiki::plugins::Plugin;

use crate::Compiler;
use crate::bindings::{self, PluginPre};
use crate::state::State;

const PACKAGE: &str = "wikicell:plugin/";
const VERSION: &str = "0.1.0";
/// A file that no site has had on for this long goes. Commands beside the server write here too.
const UNUSED_FOR: Duration = Duration::from_secs(60 * 60);

pub(crate) type Prepared = PluginPre<State>;

pub(crate) struct Library {
    pub engine: Engine,
    is_pooled: bool,
    linker: Linker<State>,
    folder: PathBuf,
    compiler: Compiler,
    /// Two at a time, so that a large one does not hold up the rest.
    compiling: Semaphore,
    /// By SHA-256.
    loaded: RwLock<HashMap<String, Arc<OnceCell<Prepared>>>>,
}

impl Library {
    pub fn new(
        engine: Engine,
        is_pooled: bool,
        folder: PathBuf,
        compiler: Compiler,
    ) -> Result<Self> {
        let mut linker = Linker::new(&engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        bindings::Plugin::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        Ok(Self {
            engine,
            is_pooled,
            linker,
            folder,
            compiler,
            compiling: Semaphore::new(2),
            loaded: RwLock::default(),
        })
    }

    pub async fn get(self: &Arc<Self>, plugin: &Plugin, door: &Door) -> Result<Prepared> {
        if let Some(prepared) = self.loaded.read().get(&plugin.sha256).and_then(|cell| cell.get()) {
            return Ok(prepared.clone());
        }
        let cell = self.loaded.write().entry(plugin.sha256.clone()).or_default().clone();
        let (library, plugin, door) = (self.clone(), plugin.clone(), door.clone());
        // As a task of its own, the work is not lost when the caller gives up.
        tokio::spawn(
            async move { cell.get_or_try_init(|| library.load(&plugin, &door)).await.cloned() },
        )
        .await?
    }

    /// Compiles a component that has not been looked at yet.
    pub async fn admit(&self, bytes: &[u8]) -> Result<Prepared> {
        match bytes {
            [0, b'a', b's', b'm', _, _, 1, 0, ..] => {}
            [0, b'a', b's', b'm', ..] => bail!(
                "it is a core WebAssembly module, not a component; `wikicell plugin build` makes one"
            ),
            _ if Engine::detect_precompiled(bytes).is_some() => {
                bail!("it is precompiled code, which is never accepted; give the .wasm component")
            }
            _ => bail!(
                "it is not WebAssembly; give the .wasm file that `wikicell plugin build` makes"
            ),
        }
        let sha256 = wikicell_wiki::hash_file(bytes);
        if let Some(component) = self.cached(&sha256) {
            return self.link(&component);
        }
        let (component, compiled) = self.compile(bytes).await?;
        let prepared = self.link(&component)?;
        self.keep(&sha256, &compiled);
        // From the file, only the code that runs takes memory.
        self.cached(&sha256).map_or(Ok(prepared), |component| self.link(&component))
    }

    /// Forgets all but these.
    pub fn retain(&self, wanted: &[String]) {
        self.loaded.write().retain(|sha256, cell| {
            wanted.contains(sha256) || !cell.initialized() && Arc::strong_count(cell) > 1
        });
        let files: Vec<PathBuf> = wanted.iter().map(|sha256| self.file(sha256)).collect();
        let is_old = |path: &Path| {
            path.metadata()
                .and_then(|metadata| metadata.modified())
                .is_ok_and(|time| time + UNUSED_FOR < SystemTime::now())
        };
        for path in self.folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
        {
            if !files.contains(&path) && is_old(&path) {
                let _ = std::fs::remove_file(path);
            }
        }
    }

    async fn load(&self, plugin: &Plugin, door: &Door) -> Result<Prepared> {
        if let Some(component) = self.cached(&plugin.sha256) {
            return self.link(&component);
        }
        tracing::info!(plugin = plugin.name(), "compiling");
        match plugin.built_in {
            Some(bytes) => self.admit(bytes).await,
            None => self.admit(&door.component(plugin).await?).await,
        }
    }

    #[allow(unsafe_code, reason = "the bytes come straight from our own compiler")]
    async fn compile(&self, bytes: &[u8]) -> Result<(Component, Vec<u8>)> {
        let _turn = self.compiling.acquire().await?;
        let compiled = self.compiler.compile(bytes, self.is_pooled).await?;
        Ok((unsafe { Component::deserialize(&self.engine, &compiled) }?, compiled))
    }

    #[allow(
        unsafe_code,
        reason = "only `keep` writes to the folder, and never to a file that exists"
    )]
    fn cached(&self, sha256: &str) -> Option<Component> {
        unsafe { Component::deserialize_file(&self.engine, self.file(sha256)) }.ok()
    }

    fn keep(&self, sha256: &str, compiled: &[u8]) {
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            file.write_all(compiled)?;
            file.as_file().sync_all()?;
            std::io::Result::Ok(file.persist(self.file(sha256))?)
        };
        if let Err(error) = write() {
            tracing::warn!(%error, "compiled code cannot be kept for the next start");
        }
    }

    fn file(&self, sha256: &str) -> PathBuf {
        let mut hasher = DefaultHasher::new();
        self.engine.precompile_compatibility_hash().hash(&mut hasher);
        self.folder.join(format!("{sha256}-{:016x}", hasher.finish()))
    }

    fn link(&self, component: &Component) -> Result<Prepared> {
        let instance = self.linker.instantiate_pre(component).map_err(|error| {
            let imports: Vec<String> = component.component_type().imports(&self.engine).map(|(name, _)| name.to_owned()).collect();
            let other_version = imports.iter().find_map(|name| name.strip_prefix(PACKAGE)?.split_once('@').filter(|(_, version)| *version != VERSION));
            match other_version {
                _ if imports.iter().any(|name| name.starts_with("wasi:http/")) => {
                    wasmtime::format_err!("it imports wasi:http, and plugins have no network; with jco, pass `--disable http fetch-event`")
                }
                Some((_, version)) => wasmtime::format_err!("it is built for version {version} of the WIT, and this server has {VERSION}; upgrade Wikicell, or build it against that"),
                None => wasmtime::format_err!("{error:#}; a plugin imports only Wikicell's WIT and WASI 0.2"),
            }
        })?;
        PluginPre::new(instance).map_err(|error| {
            wasmtime::format_err!("{error:#}; build it for the world `plugin` of Wikicell's WIT")
        })
    }
}
