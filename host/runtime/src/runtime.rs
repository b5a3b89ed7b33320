use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use tenon_registry::Package;
use tenon_types::limits::HostLimits;
use tenon_types::{Code, Digest, Error, Result};

use crate::cache::Cache;
use crate::engine::Layout;
use crate::executable::{Linked, Source};
use crate::machine::{Machines, Mapped};
use crate::memory::guest_memory;
use crate::{Component, MissingImports, Pool};

/// What all components of a host share: the engine, its pool, the linker and the compile cache.
pub struct Runtime {
    pub(crate) memory: Pool,
    pub(crate) limits: HostLimits,
    pub(crate) cache: Cache,
    /// One for each component whose code is in memory.
    pub(crate) loaded: Arc<()>,
    machines: Machines,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Effort {
    #[default]
    Full,
    /// For a version that the next save replaces. Its code is ready sooner, runs slower, and is
    /// not kept.
    Quick,
}

impl Runtime {
    pub fn start(cache: &Path, limits: HostLimits) -> Result<Arc<Self>> {
        let machines = Machines::start()?;
        Ok(Arc::new(Self {
            memory: guest_memory(limits.total_memory),
            limits,
            cache: Cache::open(cache, machines.usual.linker.engine())?,
            loaded: Arc::default(),
            machines,
        }))
    }

    /// Compiles `package`, unless the cache has its code, and links it.
    pub async fn load(
        self: &Arc<Self>,
        package: &Package,
        source: Source,
        missing: MissingImports,
        effort: Effort,
    ) -> Result<Component> {
        let Package { digest, bytes, docs, .. } = package.clone();
        // Winch lacks some of WebAssembly, so what it refuses may still be sound.
        let quick = match effort == Effort::Quick && !self.is_compiled(digest) {
            true => self.compile_quickly(&bytes).await,
            false => None,
        };
        let mapped = match quick {
            Some(mapped) => mapped,
            None => self.map_or_compile(digest, async { Ok(bytes) }).await?,
        };
        let runtime = self.clone();
        blocking(move || {
            let (linked, stubbed) = Linked::new(&runtime, mapped, missing)?;
            Ok(Component::of_linked(runtime, digest, source, linked, stubbed, &docs))
        })
        .await
    }

    /// Has the code of `package` in the cache.
    pub async fn compile(self: &Arc<Self>, package: &Package) -> Result<()> {
        self.map_or_compile(package.digest, async { Ok(package.bytes.clone()) }).await.map(drop)
    }

    /// `component` is awaited only if the cache lacks its code.
    pub(crate) async fn map_or_compile(
        self: &Arc<Self>,
        digest: Digest,
        component: impl Future<Output = Result<bytes::Bytes>>,
    ) -> Result<Mapped> {
        let map = |path| {
            let runtime = self.clone();
            blocking(move || Ok(runtime.machines.map(path)))
        };
        if let Ok(mapped) = map(self.cache.code(digest)).await? {
            return Ok(mapped);
        }
        let _only_compiler = self.cache.compiler.lock().await;
        if let Ok(compiled_meanwhile) = map(self.cache.code(digest)).await? {
            return Ok(compiled_meanwhile);
        }
        let code = self.cache.compile(&component.await?, self.machines.usual.layout).await?;
        let mapped = map(code.path().into()).await?.map_err(|cause| {
            let message = format!("the component cannot run on this host: {cause:#}");
            Error::new(Code::InvalidComponent, message)
        })?;
        self.cache.keep(digest, code).await?;
        Ok(mapped)
    }

    async fn compile_quickly(&self, component: &[u8]) -> Option<Mapped> {
        let machine = self.machines.quick()?.clone();
        let code = self.cache.compile(component, Layout::Quick).await.ok()?;
        blocking(move || Ok(machine.map(code.path().into()).ok())).await.ok()?
    }

    pub fn is_compiled(&self, digest: Digest) -> bool {
        self.cache.code(digest).exists()
    }

    /// Drops the cached code of a component that is no longer installed.
    pub fn forget(&self, digest: Digest) {
        self.cache.forget(digest);
    }

    /// With what other releases have compiled, and what a crash has left.
    pub fn forget_all_but(&self, kept: &HashSet<Digest>) {
        self.cache.forget_all_but(kept);
    }

    /// How many components this process has compiled in full.
    pub fn compilations(&self) -> u64 {
        self.cache.compilations()
    }

    /// How many have their code in memory now.
    pub fn loaded(&self) -> u64 {
        Arc::strong_count(&self.loaded) as u64 - 1
    }

    /// That of all guests, in bytes.
    pub fn memory(&self) -> &Pool {
        &self.memory
    }

    /// How many of each kind are taken in wasmtime's pool. Without a pool, none is.
    pub fn slots(&self) -> [(&'static str, u64); 4] {
        let pool = self.machines.usual.linker.engine().pooling_allocator_metrics();
        let pool = pool.as_ref();
        [
            ("instances", pool.map_or(0, |pool| pool.component_instances())),
            ("memories", pool.map_or(0, |pool| pool.memories() as u64)),
            ("tables", pool.map_or(0, |pool| pool.tables() as u64)),
            ("stacks", pool.map_or(0, |pool| pool.stacks() as u64)),
        ]
    }

    /// The tasks on the threads for long calls.
    pub fn tasks(&self) -> u64 {
        self.machines.started().map(|machine| machine.scheduler.tasks()).sum()
    }
}

/// Runs `work` on a thread that may compute or wait for long.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|panic| Error::internal("finish the work", panic))?
}
