//! A component as a source of tools, and what the kernel offers its guest during a call.

use std::sync::{Arc, OnceLock};

use futures::FutureExt;
use futures::future::BoxFuture;
use globset::GlobSet;
use serde_json::Value;
use tenon_runtime::{Host, KeyValues, Remedy, Sandbox, Tool};
use tenon_store::WorkspaceRecord;
use tenon_types::limits::NESTED_DEPTH;
use tenon_types::text::excerpt;
use tenon_types::{Code, Error, Grant, Outcome, Progress, Result, json};
use tokio::sync::Semaphore;
use tokio_util::task::AbortOnDropHandle;

use crate::Call;
use crate::call::{Caller, Nesting, ToolSource};

const NESTED_CALLS_PER_ROOT: usize = 64;

pub(crate) struct ComponentTool {
    pub(crate) tool: Tool,
    pub(crate) surroundings: Arc<Surroundings>,
}

/// What all the tools of one binding share.
pub(crate) struct Surroundings {
    pub(crate) sandbox: Arc<Sandbox>,
    pub(crate) key_values: tenon_store::KeyValues,
    pub(crate) workspace: WorkspaceRecord,
    pub(crate) may_call: GlobSet,
    pub(crate) remedy: Remedy,
}

struct RunningCall {
    caller: Caller,
    surroundings: Arc<Surroundings>,
    /// Made at a root's first nested call, which most never have.
    places: OnceLock<Arc<Semaphore>>,
}

impl ToolSource for ComponentTool {
    fn prepare(&self, arguments: Value, caller: Caller) -> Result<BoxFuture<'static, Outcome>> {
        let host = RunningCall {
            caller,
            surroundings: self.surroundings.clone(),
            places: OnceLock::new(),
        };
        self.tool.prepare(arguments, self.surroundings.sandbox.clone(), Box::new(host))
    }
}

impl RunningCall {
    fn one_level_down(&self) -> Result<Nesting> {
        match &self.caller.nesting {
            None => {
                let places =
                    self.places.get_or_init(|| Arc::new(Semaphore::new(NESTED_CALLS_PER_ROOT)));
                Ok(Nesting { depth: 1, places: places.clone() })
            }
            Some(own) if own.depth < NESTED_DEPTH => {
                Ok(Nesting { depth: own.depth + 1, ..own.clone() })
            }
            Some(_) => {
                Err(Error::new(Code::TooManyCalls, format!("calls may nest {NESTED_DEPTH} deep")))
            }
        }
    }
}

#[async_trait::async_trait]
impl Host for RunningCall {
    fn progress(&mut self, progress: Progress) {
        if let Some(sink) = &self.caller.progress {
            let _ = sink.try_send(progress);
        }
    }

    async fn call_tool(&self, tool: &str, arguments: &[u8]) -> Result<Value> {
        let Surroundings { workspace, may_call, remedy, .. } = &*self.surroundings;
        let (kernel, principal) = (self.caller.kernel.clone(), self.caller.principal);
        if !may_call.is_match(tool) {
            let needs = Grant { tools: vec![excerpt(tool).into()], ..Grant::default() };
            return Err(Error::forbidden(format!("calling `{}` is not granted", excerpt(tool)))
                .hint(format!("to allow it, {}", remedy(&needs))));
        }
        if kernel
            .snapshot
            .load()
            .workspaces
            .get(&workspace.name)
            .is_none_or(|now| now.record.id != workspace.id)
        {
            return Err(Error::not_found("the workspace has been deleted"));
        }
        kernel.limits.payload_limit().check(arguments.len() as u64)?;
        let arguments = json::parse_arguments(arguments)?;
        let nesting = self.one_level_down()?;
        let _place = nesting.places.clone().try_acquire_owned().map_err(|_| {
            Error::new(
                Code::TooManyCalls,
                format!("one call may have {NESTED_CALLS_PER_ROOT} nested calls at once"),
            )
        })?;

        let (workspace, tool) = (workspace.name.clone(), tool.to_owned());
        let nested = async move {
            let call = Call { workspace: &workspace, tool: &tool, arguments, progress: None };
            kernel.call_within(principal, call, Some(nesting)).await
        };
        // Off the parent's fiber, whose stack is small. It still ends when the parent's time is up.
        let outcome = AbortOnDropHandle::new(tokio::spawn(nested.boxed())).await;
        Ok(outcome.map_err(|panic| Error::internal("finish the nested call", panic))?.result?.value)
    }

    fn key_values(&self) -> &dyn KeyValues {
        &*self.surroundings
    }
}

#[async_trait::async_trait]
impl KeyValues for Surroundings {
    async fn get(&self, bucket: &str, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
        self.key_values.get(bucket, keys).await
    }

    async fn write(&self, bucket: &str, entries: Vec<(String, Option<Vec<u8>>)>) -> Result<()> {
        self.key_values.write(bucket, entries).await
    }

    async fn increment(&self, bucket: &str, key: &str, delta: u64) -> Result<u64> {
        self.key_values.increment(bucket, key, delta).await
    }

    async fn keys(&self, bucket: &str, skip: u64, most: usize) -> Result<Vec<String>> {
        self.key_values.keys(bucket, skip, most).await
    }
}
