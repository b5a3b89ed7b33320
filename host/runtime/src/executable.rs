//! A component's machine code, which is in memory only while the component is in use.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Duration;

use arc_swap::ArcSwapOption;
use bytes::Bytes;
use futures::future::BoxFuture;
use tenon_types::{Code, Digest, Error, Result};
use tokio::sync::Mutex;
use tokio::time::timeout;
use wasmtime::component::{ComponentExportIndex, InstancePre};

use crate::engine::Layout;
use crate::exports::{described, plain};
use crate::instance::State;
use crate::machine::{Machine, Mapped};
use crate::runtime::blocking;
use crate::{MissingImports, Runtime, driver, imports, provider, service, workflow};

/// How long a call waits for it.
const LONGEST_LOAD: Duration = Duration::from_secs(30);

/// Gives the component's file again, checked against its digest, should the cache have lost its code.
pub type Source = Box<dyn Fn() -> BoxFuture<'static, Result<Bytes>> + Send + Sync>;

pub(crate) struct Executable {
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) digest: Digest,
    source: Source,
    linked: ArcSwapOption<Linked>,
    /// Since it was last looked at.
    was_called: AtomicBool,
    loading: Arc<Mutex<()>>,
}

/// The code with its imports resolved, and where each of its exports is.
pub(crate) struct Linked {
    pub(crate) machine: Arc<Machine>,
    pub(crate) component: InstancePre<State>,
    pub(crate) functions: Vec<ComponentExportIndex>,
    pub(crate) tools: Option<described::Export>,
    pub(crate) provider: provider::Exports,
    pub(crate) workflow: Option<workflow::Export>,
    pub(crate) driver: Option<driver::Export>,
    pub(crate) service: service::Exports,
    _counted: Arc<()>,
}

impl Linked {
    /// Also gives the imports that were replaced with traps.
    pub(crate) fn new(
        runtime: &Runtime,
        Mapped { machine, component }: Mapped,
        missing: MissingImports,
    ) -> Result<(Self, Vec<String>)> {
        let (component, stubbed) = imports::link(&machine.linker, &component, missing)?;
        let linked = Self {
            machine,
            functions: plain::indices(&component),
            tools: described::find(&component)?,
            provider: provider::Exports::find(&component)?,
            workflow: workflow::find(&component)?,
            driver: driver::find(&component)?,
            service: service::Exports::find(&component)?,
            component,
            _counted: runtime.loaded.clone(),
        };
        Ok((linked, stubbed))
    }
}

impl Executable {
    pub(crate) fn unloaded(runtime: Arc<Runtime>, digest: Digest, source: Source) -> Arc<Self> {
        let (linked, was_called, loading) = Default::default();
        Arc::new(Self { runtime, digest, source, linked, was_called, loading })
    }

    /// Keeps `linked` until no call has begun for a while, and nothing else holds it.
    pub(crate) fn hold(self: &Arc<Self>, linked: Arc<Linked>) {
        let is_cached = linked.machine.layout != Layout::Quick;
        self.linked.store(Some(linked));
        if is_cached {
            tokio::spawn(Self::unload_once_idle(Arc::downgrade(self)));
        }
    }

    pub(crate) async fn linked(self: &Arc<Self>) -> Result<Arc<Linked>> {
        // Reading first leaves the cache line shared between cores.
        if !self.was_called.load(Relaxed) {
            self.was_called.store(true, Relaxed);
        }
        match self.linked.load_full() {
            Some(linked) => Ok(linked),
            None => Box::pin(timeout(LONGEST_LOAD, self.load())).await.unwrap_or_else(|_| {
                let message = "the cache has lost the plugin's code, which is being compiled again";
                Err(Error::new(Code::Unavailable, message).hint("try again shortly"))
            }),
        }
    }

    async fn load(self: &Arc<Self>) -> Result<Arc<Linked>> {
        let only_loader = self.loading.clone().lock_owned().await;
        if let Some(loaded_meanwhile) = self.linked.load_full() {
            return Ok(loaded_meanwhile);
        }
        let code = self.clone();
        // In a task of its own, so that a caller who leaves does not waste a compilation.
        let load = tokio::spawn(async move {
            let (runtime, _only_loader) = (code.runtime.clone(), only_loader);
            let mapped = runtime.map_or_compile(code.digest, (code.source)()).await?;
            // Its imports were accepted when it was first loaded.
            let link = move || Linked::new(&runtime, mapped, MissingImports::Allow);
            let linked = Arc::new(blocking(link).await?.0);
            code.hold(linked.clone());
            Ok(linked)
        });
        load.await.map_err(|panic| Error::internal("load the plugin", panic))?
    }

    async fn unload_once_idle(code: Weak<Self>) {
        while let Some(idle_time) = code.upgrade().map(|code| code.runtime.limits.idle_code) {
            tokio::time::sleep(idle_time).await;
            if let Some(code) = code.upgrade()
                && !code.was_called.swap(false, Relaxed)
                && code.linked.load().as_ref().is_none_or(|linked| Arc::strong_count(linked) == 1)
            {
                return code.linked.store(None);
            }
        }
    }
}
