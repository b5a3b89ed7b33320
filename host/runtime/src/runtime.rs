use std::path::Path;
use std::sync::Arc;

use tenon_registry::Package;
use tenon_types::limits::HostLimits;
use tenon_types::{Digest, Error, Result};
use wasmtime::component::Linker;

use crate::cache::Cache;
use crate::instance::State;
use crate::memory::guest_memory;
use crate::schedule::Scheduler;
use crate::{Component, Effort, MissingImports, Pool, capability, engine};

/// What all components of a host share: the engine, its pool, the linker and the compile cache.
pub struct Runtime {
    pub(crate) linker: Linker<State>,
    pub(crate) scheduler: Scheduler,
    pub(crate) memory: Pool,
    pub(crate) limits: HostLimits,
    cache: Cache,
}

impl Runtime {
    pub fn start(cache: &Path, limits: HostLimits) -> Result<Arc<Self>> {
        let failed = |cause| Error::internal("start the WebAssembly engine", cause);
        let (engine, layout) = engine::start().map_err(failed)?;
        Ok(Arc::new(Self {
            linker: capability::link_all(&engine).map_err(failed)?,
            scheduler: Scheduler::start(&engine).map_err(|cause| failed(cause.into()))?,
            memory: guest_memory(limits.total_memory),
            limits,
            cache: Cache::open(cache, engine, layout)?,
        }))
    }

    /// Compiles `package`, unless the cache has its code, and links it.
    pub async fn load(
        self: &Arc<Self>,
        package: &Package,
        missing: MissingImports,
        effort: Effort,
    ) -> Result<Component> {
        let code = self.cache.load_or_compile(package.digest, &package.bytes, effort).await?;
        let (runtime, docs) = (self.clone(), package.docs.clone());
        tokio::task::spawn_blocking(move || Component::link(runtime, &code, &docs, missing))
            .await
            .map_err(|cause| Error::internal("link the component", cause))?
    }

    pub fn is_compiled(&self, digest: Digest) -> bool {
        self.cache.contains(digest)
    }

    /// Drops the cached code of a component that is no longer installed.
    pub fn forget(&self, digest: Digest) {
        self.cache.forget(digest);
    }

    /// How many components this process has compiled.
    pub fn compilations(&self) -> u64 {
        self.cache.compilations()
    }
}
