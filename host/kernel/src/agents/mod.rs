//! Agents as an operator sets them up, and what their runs need of the kernel. The runs themselves
//! are a layer above, which the kernel reaches through [`Runner`].

mod manage;
mod offer;
mod summary;
mod support;
mod workflows;

use std::sync::Arc;

use globset::GlobSet;
use serde_json::Value;
use tenon_store::AgentRecord;
use tenon_types::agent::{AGENT_TOOL_PREFIX, Agent, BUILDER, NewThread};
use tenon_types::text::{excerpt, nearest};
use tenon_types::{AgentName, Code, Digest, Error, Output, Result, WorkspaceId};

pub use self::manage::Saving;
pub use self::support::{Place, Vetted};
pub(crate) use self::workflows::Workflows;
use crate::call::Offer;
use crate::patterns::globs;
use crate::snapshot::Workspace;
use crate::{Kernel, Principal};

#[async_trait::async_trait]
pub trait Runner: Send + Sync {
    /// Gives the thread's id. A second time with the same `key`, it only gives that.
    async fn start(
        &self,
        by: &Principal,
        place: &WorkspaceId,
        new: NewThread,
        key: &str,
    ) -> Result<String>;

    /// Runs it to its end. Dropping the future cancels the run.
    async fn consult(
        &self,
        by: &Principal,
        place: &WorkspaceId,
        asked: Consultation,
    ) -> Result<Output>;

    /// A person has been removed, and whoever gets their name must not get what they had.
    async fn forget(&self, place: &WorkspaceId, person: &str) -> Result<()>;

    /// What was said in the run that these events begin and end. `None` once the thread is gone.
    async fn report(
        &self,
        place: &WorkspaceId,
        thread: &str,
        run: [u64; 2],
    ) -> Result<Option<Value>>;

    /// Whether the thread has a run that is doing something, and not only waiting.
    fn is_running(&self, place: &WorkspaceId, thread: &str) -> bool;

    /// The versions of workflows that its runs may still need.
    async fn workflows_in_use(&self, place: &WorkspaceId) -> Result<Vec<Digest>>;

    /// Another node's runner has sent `order`, by [`Kernel::ask_runner`].
    async fn obey(&self, place: &WorkspaceId, thread: &str, order: Value) -> Result<Value>;

    /// A moment has come that [`Kernel::wake_at`] was asked for.
    async fn wake(&self, place: &WorkspaceId, thread: &str) -> Result<()>;
}

pub struct Consultation {
    pub agent: AgentName,
    pub message: String,
    /// To go on in.
    pub thread: Option<String>,
}

/// One version of an agent, ready to run.
pub struct Playbook {
    /// Tells it from an earlier agent of the same name.
    pub id: String,
    pub version: u32,
    pub definition: Agent,
    tools: GlobSet,
    /// Only the patterns that name agents, so that `*` does not set them calling each other.
    agents: GlobSet,
}

pub(crate) struct Enlisted {
    pub(crate) record: AgentRecord,
    playbook: Arc<Playbook>,
    pub(crate) offer: Option<Offer>,
}

impl Playbook {
    pub fn new(id: String, version: u32, definition: Agent) -> Result<Arc<Self>> {
        let for_agents = definition.tools.iter().filter(|it| it.starts_with(AGENT_TOOL_PREFIX));
        let (tools, agents) = (globs(&definition.tools)?, globs(for_agents)?);
        Ok(Arc::new(Self { id, version, definition, tools, agents }))
    }

    pub fn has_tool(&self, name: &str) -> bool {
        if agent_of_tool(name).is_some() { &self.agents } else { &self.tools }.is_match(name)
    }
}

impl Enlisted {
    pub(crate) fn new(record: AgentRecord) -> Result<Arc<Self>> {
        let AgentRecord { id, version, definition, .. } = record.clone();
        let offer = definition.as_tool.then(|| offer::of(&record));
        Ok(Arc::new(Self { playbook: Playbook::new(id, version, definition)?, offer, record }))
    }
}

pub(crate) fn agent_of_tool(tool: &str) -> Option<&str> {
    tool.strip_prefix(AGENT_TOOL_PREFIX).filter(|name| !name.contains('_'))
}

impl Workspace {
    pub(crate) fn agent(&self, name: &str) -> Result<&Arc<Enlisted>> {
        self.agents.get(name).ok_or_else(|| {
            if name == BUILDER {
                return Error::conflict(format!("`{BUILDER}` is built in, so it has no versions and cannot be changed or deleted"));
            }
            let (workspace, flag) = (&self.record.name, self.record.name.flag());
            let hint = match nearest(name, self.agents.keys().map(|known| &**known)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => {
                    format!("see `tenon agent list{flag}`, or make it with `tenon agent create`")
                }
            };
            Error::not_found(format!("workspace `{workspace}` has no agent `{}`", excerpt(name)))
                .hint(hint)
        })
    }
}

impl Kernel {
    /// Once, before the host serves.
    pub fn attach(&self, runner: Arc<dyn Runner>) {
        let _ = self.runner.set(runner);
    }

    pub(crate) fn runner(&self) -> Result<Arc<dyn Runner>> {
        let runner = self.runner.get().cloned();
        runner.ok_or_else(|| Error::new(Code::Unavailable, "this host is running no agents"))
    }
}
