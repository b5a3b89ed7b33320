//! A component as a source of tools, and what the kernel offers its guest during a call.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use futures::FutureExt;
use futures::future::BoxFuture;
use globset::GlobSet;
use serde_json::Value;
use tenon_runtime::{Bounds, Depot, Footprint, Host, KeyValues, Remedy, Secrets, Tool};
use tenon_sandbox::{Site, Visit};
use tenon_store::BindingRecord;
use tenon_types::limits::NESTED_DEPTH;
use tenon_types::model::{Answer, ModelError, Question};
use tenon_types::service::ServiceCaller;
use tenon_types::text::excerpt;
use tenon_types::{Code, Digest, Error, Grant, Outcome, Progress, Result, json};
use tokio::sync::Semaphore;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use crate::call::{Caller, Nesting, ToolSource, Via};
use crate::sandboxes::{Driving, Opener};
use crate::services::{Access, Premises};
use crate::{Ask, Call, Errand};

const NESTED_CALLS_PER_ROOT: usize = 64;

pub(crate) struct ComponentTool {
    /// As the workspace offers it.
    pub(crate) name: Arc<str>,
    pub(crate) tool: Tool,
    pub(crate) surroundings: Arc<Surroundings>,
}

/// What all the tools of one binding share.
pub(crate) struct Surroundings {
    pub(crate) bounds: Arc<Bounds>,
    pub(crate) key_values: tenon_store::KeyValues,
    pub(crate) premises: Option<Arc<Premises>>,
    pub(crate) record: Arc<BindingRecord>,
    pub(crate) may_call: GlobSet,
    pub(crate) may_ask: GlobSet,
    pub(crate) remedy: Remedy,
}

pub(crate) struct RunningCall {
    name: Arc<str>,
    caller: Caller,
    surroundings: Arc<Surroundings>,
    /// Made at a root's first nested call, which most never have.
    places: OnceLock<Arc<Semaphore>>,
    driving: Option<Box<Driving>>,
}

impl ToolSource for ComponentTool {
    fn prepare(&self, arguments: Value, caller: Caller) -> Result<BoxFuture<'static, Outcome>> {
        let host = RunningCall::new(self.name.clone(), caller, self.surroundings.clone(), None);
        self.tool.prepare(arguments, self.surroundings.bounds.clone(), Box::new(host))
    }
}

/// The parent's stack is small. The work still ends when the parent's time is up.
pub(crate) async fn off_the_fiber<T: Send + 'static>(work: BoxFuture<'static, T>) -> Result<T> {
    let ended = AbortOnDropHandle::new(tokio::spawn(work.in_current_span())).await;
    ended.map_err(|panic| Error::internal("finish the nested call", panic))
}

impl RunningCall {
    pub(crate) fn new(
        name: Arc<str>,
        caller: Caller,
        surroundings: Arc<Surroundings>,
        driving: Option<Box<Driving>>,
    ) -> Self {
        Self { name, caller, surroundings, places: OnceLock::new(), driving }
    }

    fn deny(&self, cause: String, needs: &Grant) -> Error {
        self.caller.footprint.lacked(&cause, needs, &self.surroundings.bounds.grant);
        Error::forbidden(cause).hint(format!("to allow it, {}", (self.surroundings.remedy)(needs)))
    }

    fn one_level_down(&self) -> Result<Nesting> {
        match &self.caller.nesting {
            None => {
                let places =
                    self.places.get_or_init(|| Arc::new(Semaphore::new(NESTED_CALLS_PER_ROOT)));
                Ok(Nesting { depth: 1, parent: self.name.clone(), places: places.clone() })
            }
            Some(own) if own.depth < NESTED_DEPTH => Ok(Nesting {
                depth: own.depth + 1,
                parent: self.name.clone(),
                places: own.places.clone(),
            }),
            Some(_) => {
                Err(Error::new(Code::TooManyCalls, format!("calls may nest {NESTED_DEPTH} deep")))
            }
        }
    }
}

#[async_trait::async_trait]
impl Host for RunningCall {
    fn progress(&mut self, mut progress: Progress) {
        if let Some(sink) = &self.caller.progress {
            if let Some((secrets, message)) =
                self.caller.secrets.as_ref().zip(progress.message.as_mut())
            {
                secrets.scrubber().text(message);
            }
            let _ = sink.try_send(progress);
        }
    }

    async fn call_tool(&self, tool: &str, arguments: &[u8]) -> Result<Value> {
        let (workspace, may_call) =
            (&self.surroundings.record.workspace, &self.surroundings.may_call);
        let (kernel, principal) = (self.caller.kernel.clone(), self.caller.principal.clone());
        if !may_call.is_match(tool) {
            let needs = Grant { tools: vec![excerpt(tool).into()], ..Grant::default() };
            return Err(self.deny(format!("calling `{}` is not granted", excerpt(tool)), &needs));
        }
        kernel.snapshot.load().still(workspace)?;
        kernel.limits.payload_limit().check(arguments.len() as u64)?;
        let arguments = json::parse_arguments(arguments)?;
        let nesting = self.one_level_down()?;
        let _place = nesting.places.clone().try_acquire_owned().map_err(|_| {
            Error::new(
                Code::TooManyCalls,
                format!("one call may have {NESTED_CALLS_PER_ROOT} nested calls at once"),
            )
        })?;

        let (workspace, tool) = (workspace.name(), tool.to_owned());
        let nested = async move {
            let call = Call { workspace: &workspace, tool: &tool, arguments, progress: None };
            kernel.call_within(&principal, call, Via::Plugin(nesting)).await
        };
        Ok(off_the_fiber(nested.boxed()).await?.result?.value)
    }

    async fn ask_model(&self, model: &str, question: Question) -> Result<Answer, ModelError> {
        let (workspace, may_ask) =
            (&self.surroundings.record.workspace, &self.surroundings.may_ask);
        if !may_ask.is_match(model) {
            let needs = Grant { models: vec![excerpt(model).into()], ..Grant::default() };
            return Err(self
                .deny(format!("the model `{}` is not granted", excerpt(model)), &needs)
                .into());
        }
        let (kernel, principal) = (self.caller.kernel.clone(), self.caller.principal.clone());
        kernel.snapshot.load().still(workspace)?;
        let (workspace, model, nesting) =
            (workspace.name(), model.to_owned(), self.one_level_down()?);
        let nested = async move {
            let ask = Ask { workspace: &workspace, model: &model, question, events: None };
            kernel.ask_model_within(&principal, ask, Some(&nesting)).await
        };
        Ok(off_the_fiber(nested.boxed()).await??.answer)
    }

    async fn open_sandbox(&self, kind: &str, is_private: bool) -> Result<Visit> {
        if self.driving.is_some() {
            return Err(Error::forbidden("a driver cannot use a sandbox"));
        }
        let (tool, caller, record) =
            (self.name.clone(), self.caller.clone(), self.surroundings.record.clone());
        let opener = Opener { tool, caller, record, draft: None };
        opener.open(kind, is_private).await
    }

    fn site(&self) -> Option<Arc<Site>> {
        Some(self.driving.as_ref()?.site.clone())
    }

    fn folder(&self) -> Option<PathBuf> {
        if let Some(driving) = &self.driving {
            return driving.folder.clone();
        }
        let Errand { workspace, project, .. } = self.caller.principal.errand()?;
        Some(self.caller.kernel.store.folder().project_files(workspace, project))
    }

    fn caller(&self) -> Option<String> {
        let person = [&*self.surroundings.record.salt, &self.caller.principal.owner()].concat();
        Some(Digest::of(person).hex()[..32].into())
    }

    fn service_caller(&self) -> Option<ServiceCaller> {
        self.surroundings.premises.as_ref().map(|_| self.caller.as_told_to_services())
    }

    fn depot(&self) -> Option<Box<dyn Depot>> {
        let depot = self.surroundings.premises.as_ref()?.depot.clone();
        Some(Box::new(Access { depot, is_reaction: self.caller.principal.is_reaction() }))
    }

    fn key_values(&self) -> Option<&dyn KeyValues> {
        Some(&*self.surroundings)
    }

    fn secrets(&self) -> Option<Arc<dyn Secrets>> {
        Some(self.caller.secrets.clone()?)
    }

    fn footprint(&self) -> Arc<Footprint> {
        self.caller.footprint.clone()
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

    async fn keys(&self, bucket: &str, first: &str, skip: u64, most: usize) -> Result<Vec<String>> {
        self.key_values.keys(bucket, first, skip, most).await
    }
}
