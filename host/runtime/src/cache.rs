//! Machine code on disk, named by the component's digest and the engine's settings.

use std::collections::HashSet;
use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tempfile::NamedTempFile;
use tenon_types::{Code, Digest, Error, Result};
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::compiler;
use crate::engine::Layout;

/// Code is compiled before its plugin is installed.
const GRACE: Duration = Duration::from_secs(60 * 60);

pub(crate) struct Cache {
    folder: PathBuf,
    engine: Engine,
    layout: Layout,
    settings: u64,
    /// The compiler uses every core, so a second one would only take memory.
    compiler: Mutex<()>,
    compilations: AtomicU64,
}

impl Cache {
    pub(crate) fn open(folder: &Path, engine: Engine, layout: Layout) -> Result<Self> {
        // Whoever can write here can run code as the host.
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)
            .map_err(|cause| Error::internal(format_args!("create {}", folder.display()), cause))?;
        let mut settings = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut settings);
        Ok(Self {
            folder: folder.into(),
            engine,
            layout,
            settings: settings.finish(),
            compiler: Mutex::default(),
            compilations: AtomicU64::default(),
        })
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn compilations(&self) -> u64 {
        self.compilations.load(Ordering::Relaxed)
    }

    pub(crate) fn contains(&self, digest: Digest) -> bool {
        self.path(digest).exists()
    }

    pub(crate) async fn load_or_compile(
        &self,
        digest: Digest,
        component: &[u8],
    ) -> Result<Component> {
        if let Ok(loaded) = self.load(self.path(digest)).await {
            return Ok(loaded);
        }
        let _only_compiler = self.compiler.lock().await;
        if let Ok(compiled_meanwhile) = self.load(self.path(digest)).await {
            return Ok(compiled_meanwhile);
        }
        let unwritable =
            |cause| Error::internal(format_args!("write to {}", self.folder.display()), cause);
        let code = NamedTempFile::new_in(&self.folder).map_err(unwritable)?;
        let reopen = || code.reopen().map_err(unwritable);
        compiler::compile(component, self.layout, reopen()?).await?;
        self.compilations.fetch_add(1, Ordering::Relaxed);
        let loaded = self.load(code.path().into()).await.map_err(|cause| {
            Error::new(
                Code::InvalidComponent,
                format!("the component cannot run on this host: {cause:#}"),
            )
        })?;
        // The next save would replace it.
        if self.layout != Layout::Quick {
            tokio::fs::File::from(reopen()?).sync_all().await.map_err(unwritable)?;
            code.persist(self.path(digest)).map_err(|failed| unwritable(failed.error))?;
        }
        Ok(loaded)
    }

    /// Removes the code of `digest` for every engine. What is loaded keeps running.
    pub(crate) fn forget(&self, digest: Digest) {
        let prefix = digest.hex();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(&prefix) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    pub(crate) fn forget_all_but(&self, kept: &HashSet<Digest>) {
        let kept: HashSet<PathBuf> = kept.iter().map(|digest| self.path(*digest)).collect();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name());
            let is_code = path.extension().is_some_and(|it| it == "cwasm")
                || name.to_string_lossy().starts_with(".tmp");
            let age = entry.metadata().ok().and_then(|it| it.modified().ok()?.elapsed().ok());
            if is_code && !kept.contains(&path) && age.is_some_and(|age| age > GRACE) {
                let _ = fs::remove_file(path);
            }
        }
    }

    #[expect(unsafe_code, reason = "wasmtime cannot check machine code that it loads")]
    async fn load(&self, path: PathBuf) -> wasmtime::Result<Component> {
        let engine = self.engine.clone();
        // SAFETY: Only our compiler writes here, a file is loaded only once it is complete, and it is
        // never changed in place. No grant can mount this folder.
        spawn_blocking(move || unsafe { Component::deserialize_file(&engine, path) }).await?
    }

    fn path(&self, digest: Digest) -> PathBuf {
        self.folder.join(format!("{}-{:016x}.cwasm", digest.hex(), self.settings))
    }
}
