//! Machine code on disk, named by the component's digest and the engine's settings, and beside it a
//! note of what the component offers.

use std::collections::HashSet;
use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write as _};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use tempfile::NamedTempFile;
use tenon_types::{Digest, Error, Result};
use tokio::sync::Mutex;
use wasmtime::Engine;

use crate::compiler;
use crate::engine::Layout;

/// Code is compiled before its plugin is installed.
const GRACE: Duration = Duration::from_secs(60 * 60);
const CODE: &str = "cwasm";
const NOTE: &str = "note";

pub(crate) struct Cache {
    folder: PathBuf,
    settings: u64,
    /// The compiler uses every core, so a second one would only take memory.
    pub(crate) compiler: Mutex<()>,
    compilations: AtomicU64,
}

impl Cache {
    pub(crate) fn open(folder: &Path, engine: &Engine) -> Result<Self> {
        create(folder)?;
        let mut settings = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut settings);
        Ok(Self {
            folder: folder.into(),
            settings: settings.finish(),
            compiler: Mutex::default(),
            compilations: AtomicU64::default(),
        })
    }

    pub(crate) fn compilations(&self) -> u64 {
        self.compilations.load(Ordering::Relaxed)
    }

    pub(crate) fn code(&self, digest: Digest) -> PathBuf {
        self.path(digest, CODE)
    }

    /// Its file is deleted unless it is passed to [`keep`](Self::keep).
    pub(crate) async fn compile(&self, component: &[u8], layout: Layout) -> Result<NamedTempFile> {
        // Anyone may clear a cache at any time.
        create(&self.folder)?;
        let code = NamedTempFile::new_in(&self.folder).map_err(|it| self.unwritable(it))?;
        let output = code.reopen().map_err(|it| self.unwritable(it))?;
        compiler::compile(component, layout, output).await?;
        Ok(code)
    }

    pub(crate) async fn keep(&self, digest: Digest, code: NamedTempFile) -> Result<()> {
        self.compilations.fetch_add(1, Ordering::Relaxed);
        let kept = async {
            tokio::fs::File::from(code.reopen()?).sync_all().await?;
            code.persist(self.code(digest)).map(drop).map_err(|failed| failed.error)
        };
        kept.await.map_err(|it| self.unwritable(it))
    }

    pub(crate) fn read_note(&self, digest: Digest) -> io::Result<Vec<u8>> {
        fs::read(self.path(digest, NOTE))
    }

    /// It is not synced: one that a crash has damaged is made again.
    pub(crate) fn write_note(&self, digest: Digest, note: &[u8]) -> io::Result<()> {
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all(note)?;
        file.persist(self.path(digest, NOTE)).map(drop).map_err(|failed| failed.error)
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
        let files = |digest: &Digest| [CODE, NOTE].map(|kind| self.path(*digest, kind));
        let kept: HashSet<PathBuf> = kept.iter().flat_map(files).collect();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name());
            let is_ours = path.extension().is_some_and(|it| it == CODE || it == NOTE)
                || name.to_string_lossy().starts_with(".tmp");
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            if is_ours && !kept.contains(&path) && age().is_some_and(|age| age > GRACE) {
                let _ = fs::remove_file(path);
            }
        }
    }

    fn path(&self, digest: Digest, kind: &str) -> PathBuf {
        self.folder.join(format!("{}-{:016x}.{kind}", digest.hex(), self.settings))
    }

    fn unwritable(&self, cause: io::Error) -> Error {
        Error::internal(format_args!("write to {}", self.folder.display()), cause)
    }
}

/// Whoever can write here can run code as the host.
fn create(folder: &Path) -> Result<()> {
    let created = DirBuilder::new().recursive(true).mode(0o700).create(folder);
    created.map_err(|cause| Error::internal(format_args!("create {}", folder.display()), cause))
}
