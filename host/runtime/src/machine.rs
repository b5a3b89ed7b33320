//! An engine, with all that is tied to one: its linker, and the threads that pace its guests.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use tenon_types::{Error, Result};
use wasmtime::Engine;
use wasmtime::component::{Component, Linker};

use crate::engine::Layout;
use crate::instance::State;
use crate::schedule::Scheduler;
use crate::{capability, engine};

pub(crate) struct Machine {
    pub(crate) layout: Layout,
    pub(crate) linker: Linker<State>,
    pub(crate) scheduler: Scheduler,
}

/// Code runs only on an engine with the settings that it was compiled for. Most hosts never start
/// any but the usual one.
pub(crate) struct Machines {
    pub(crate) usual: Arc<Machine>,
    concurrent: OnceLock<Option<Arc<Machine>>>,
    quick: OnceLock<Option<Arc<Machine>>>,
}

/// Machine code, mapped from its file.
pub(crate) struct Mapped {
    pub(crate) machine: Arc<Machine>,
    pub(crate) component: Component,
}

impl Machines {
    pub(crate) fn start() -> Result<Self> {
        let usual = engine::start().and_then(|(engine, layout)| Machine::on(&engine, layout));
        Ok(Self {
            usual: usual.map_err(|cause| Error::internal("start the WebAssembly engine", cause))?,
            concurrent: OnceLock::new(),
            quick: OnceLock::new(),
        })
    }

    pub(crate) fn started(&self) -> impl Iterator<Item = &Arc<Machine>> {
        [self.concurrent.get(), self.quick.get()]
            .into_iter()
            .flatten()
            .flatten()
            .chain([&self.usual])
    }

    /// `None` on a processor that Winch does not know.
    pub(crate) fn quick(&self) -> Option<&Arc<Machine>> {
        self.quick.get_or_init(|| Machine::spare(Layout::Quick)).as_ref()
    }

    /// Maps what the compiler made when it was asked for the usual layout.
    pub(crate) fn map(&self, path: PathBuf) -> wasmtime::Result<Mapped> {
        self.usual.map(path.clone()).or_else(|refusal| {
            let start = || self.concurrent.get_or_init(|| Machine::spare(Layout::Concurrent));
            let concurrent = path.exists().then(start).and_then(Option::as_ref);
            concurrent.and_then(|machine| machine.map(path).ok()).ok_or(refusal)
        })
    }
}

impl Machine {
    fn on(engine: &Engine, layout: Layout) -> wasmtime::Result<Arc<Self>> {
        let (linker, scheduler) = (capability::link_all(engine)?, Scheduler::start(engine)?);
        Ok(Arc::new(Self { layout, linker, scheduler }))
    }

    fn spare(layout: Layout) -> Option<Arc<Self>> {
        Self::on(&Engine::new(&layout.config()).ok()?, layout).ok()
    }

    #[expect(unsafe_code, reason = "wasmtime cannot check machine code that it loads")]
    pub(crate) fn map(self: &Arc<Self>, path: PathBuf) -> wasmtime::Result<Mapped> {
        // SAFETY: Only our compiler writes to the cache, a file is loaded only once it is complete,
        // and it is never changed in place. No grant can mount that folder.
        let component = unsafe { Component::deserialize_file(self.linker.engine(), path) }?;
        Ok(Mapped { machine: self.clone(), component })
    }
}
