use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use tenon_registry::Package;
use tenon_types::limits::HostLimits;
use tenon_types::{Digest, Error, Result};
use wasmtime::Engine;
use wasmtime::component::Linker;

use crate::cache::Cache;
use crate::engine::Layout;
use crate::instance::State;
use crate::memory::guest_memory;
use crate::schedule::Scheduler;
use crate::{Component, MissingImports, Pool, capability, engine};

/// What all components of a host share: the engine, its pool, the linker and the compile cache.
pub struct Runtime {
    pub(crate) linker: Linker<State>,
    pub(crate) scheduler: Scheduler,
    pub(crate) memory: Pool,
    pub(crate) limits: HostLimits,
    cache: Cache,
    /// Winch's code needs an engine of its own, which most hosts never start.
    quick: OnceLock<Option<Arc<Self>>>,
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
        let (engine, layout) = engine::start().map_err(cannot_start)?;
        Self::on(engine, layout, cache, guest_memory(limits.total_memory), limits)
    }

    fn on(
        engine: Engine,
        layout: Layout,
        cache: &Path,
        memory: Pool,
        limits: HostLimits,
    ) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            linker: capability::link_all(&engine).map_err(cannot_start)?,
            scheduler: Scheduler::start(&engine).map_err(|cause| cannot_start(cause.into()))?,
            memory,
            limits,
            cache: Cache::open(cache, engine, layout)?,
            quick: OnceLock::new(),
        }))
    }

    /// `None` on a processor that Winch does not know.
    fn quick(&self) -> Option<&Arc<Self>> {
        let start = || {
            let engine = Engine::new(&Layout::Quick.config()).ok()?;
            Self::on(engine, Layout::Quick, self.cache.folder(), self.memory.clone(), self.limits)
                .ok()
        };
        self.quick.get_or_init(start).as_ref()
    }

    /// Compiles `package`, unless the cache has its code, and links it.
    pub async fn load(
        self: &Arc<Self>,
        package: &Package,
        missing: MissingImports,
        effort: Effort,
    ) -> Result<Component> {
        // Winch lacks some of WebAssembly, so what it refuses may still be sound.
        if effort == Effort::Quick
            && !self.is_compiled(package.digest)
            && let Some(quick) = self.quick()
            && let Ok(component) = quick.load_here(package, missing).await
        {
            return Ok(component);
        }
        self.load_here(package, missing).await
    }

    async fn load_here(
        self: &Arc<Self>,
        package: &Package,
        missing: MissingImports,
    ) -> Result<Component> {
        let code = self.cache.load_or_compile(package.digest, &package.bytes).await?;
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

    /// With what other releases have compiled, and what a crash has left.
    pub fn forget_all_but(&self, kept: &HashSet<Digest>) {
        self.cache.forget_all_but(kept);
    }

    /// How many components this process has compiled in full.
    pub fn compilations(&self) -> u64 {
        self.cache.compilations()
    }

    /// That of all guests, in bytes.
    pub fn memory(&self) -> &Pool {
        &self.memory
    }
}

fn cannot_start(cause: wasmtime::Error) -> Error {
    Error::internal("start the WebAssembly engine", cause)
}
