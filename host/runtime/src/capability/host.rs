//! `tenon:host`: progress, and calls to other tools.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;
use tenon_sandbox::{Site, Visit};
use tenon_types::model::{Answer, ModelError, Question};
use tenon_types::service::ServiceCaller;
use tenon_types::text::truncate;
use tenon_types::{Error, Progress, Result};
use wasmtime::component::{HasSelf, Linker};

use self::bindings::tenon::host::{progress, tools};
use super::{Depot, KeyValues, Secrets};
use crate::Footprint;
use crate::instance::State;

mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit/host",
        interfaces: "import tenon:host/progress@0.1.0; import tenon:host/tools@0.1.0;",
        imports: { "tenon:host/tools": async },
    });
}

const LONGEST_PROGRESS_MESSAGE: usize = 1024;

/// What the kernel offers to the guest of one call.
#[async_trait::async_trait]
pub trait Host: Send + Sync {
    /// Must not wait: drop the report if the caller is slow.
    fn progress(&mut self, progress: Progress);

    async fn call_tool(&self, tool: &str, arguments: &[u8]) -> Result<Value>;

    async fn ask_model(&self, _model: &str, _: Question) -> Result<Answer, ModelError> {
        Err(Error::forbidden("only a tool's call can use models").into())
    }

    async fn open_sandbox(&self, _kind: &str, _is_private: bool) -> Result<Visit> {
        Err(Error::forbidden("only a tool can use a sandbox"))
    }

    /// The sandbox that a driver's call is about.
    fn site(&self) -> Option<Arc<Site>> {
        None
    }

    /// Stands in for the workspace's folder.
    fn folder(&self) -> Option<PathBuf> {
        None
    }

    /// Hex digits that stand for the person, and differ from one plugin to the next.
    fn caller(&self) -> Option<String> {
        None
    }

    /// Here and in the next, `None` unless the plugin is a service.
    fn service_caller(&self) -> Option<ServiceCaller> {
        None
    }

    fn depot(&self) -> Option<Box<dyn Depot>> {
        None
    }

    fn key_values(&self) -> Option<&dyn KeyValues>;

    /// `None` where the grant has none.
    fn secrets(&self) -> Option<Arc<dyn Secrets>>;

    fn footprint(&self) -> Arc<Footprint>;
}

pub(super) fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    progress::add_to_linker::<_, HasSelf<State>>(linker, |state| state)?;
    tools::add_to_linker::<_, HasSelf<State>>(linker, |state| state)
}

impl progress::Host for State {
    fn report(&mut self, done: f64, total: Option<f64>, message: Option<String>) {
        if let Some(host) = self.host.as_mut().filter(|_| done.is_finite()) {
            let message = message.map(|text| truncate(&text, LONGEST_PROGRESS_MESSAGE).into());
            host.progress(Progress {
                done,
                total: total.filter(|total| total.is_finite()),
                message,
            });
        }
    }
}

impl tools::Host for State {
    async fn call(&mut self, tool: String, arguments: String) -> Result<String, tools::Error> {
        let result = match &self.host {
            Some(host) => host.call_tool(&tool, arguments.as_bytes()).await,
            None => Err(Error::forbidden("a plugin cannot call tools while it lists its own")),
        };
        result
            .map(|value| value.to_string())
            .map_err(|error| tools::Error { code: error.code.name(), message: error.with_hint() })
    }
}
