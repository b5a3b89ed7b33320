//! The one call path: authorise, validate, limit, run, count. Every caller comes through here.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde_json::Value;
use tenon_types::text::{excerpt, nearest};
use tenon_types::{Code, Error, Outcome, Progress, Result, ToolSpec};
use tokio::sync::{Semaphore, mpsc, watch};

use crate::snapshot::{Snapshot, Workspace};
use crate::{Action, Kernel, Principal};

/// Reports are dropped while it is full, so a slow reader never holds up a guest.
pub type ProgressSink = mpsc::Sender<Progress>;

pub struct Call<'a> {
    pub workspace: &'a str,
    pub tool: &'a str,
    pub arguments: Value,
    pub progress: Option<ProgressSink>,
}

/// A tool as a workspace offers it.
pub(crate) struct Offer {
    pub(crate) spec: ToolSpec,
    pub(crate) source: Arc<dyn ToolSource>,
}

/// Whatever stands behind a tool.
pub(crate) trait ToolSource: Send + Sync {
    /// Checks the arguments now. The tool runs when the future is polled, and stops when it is dropped.
    fn prepare(&self, arguments: Value, caller: Caller) -> Result<BoxFuture<'static, Outcome>>;
}

/// On whose behalf a tool runs.
pub(crate) struct Caller {
    pub(crate) kernel: Arc<Kernel>,
    /// The client at the root, also in a nested call.
    pub(crate) principal: Principal,
    pub(crate) progress: Option<ProgressSink>,
    pub(crate) nesting: Option<Nesting>,
}

/// Where a call that a plugin made stands in the tree beneath its root.
#[derive(Clone)]
pub(crate) struct Nesting {
    pub(crate) depth: u32,
    /// Shared by the whole tree.
    pub(crate) places: Arc<Semaphore>,
}

/// Follows one workspace's list of tools.
pub struct ToolChanges {
    kernel: Arc<Kernel>,
    principal: Principal,
    workspace: String,
    changed: watch::Receiver<()>,
}

impl Kernel {
    pub async fn tools(&self, principal: Principal, workspace: &str) -> Result<Vec<ToolSpec>> {
        let snapshot = self.loaded().await;
        let offers = snapshot.authorise(principal, workspace, Action::View)?.offers();
        Ok(offers.map(|offer| offer.spec.clone()).collect())
    }

    /// Gives `None` also while the host is starting.
    pub fn tool(&self, principal: Principal, workspace: &str, tool: &str) -> Option<ToolSpec> {
        let snapshot = self.snapshot.load();
        Some(snapshot.authorise(principal, workspace, Action::View).ok()?.offer(tool)?.spec.clone())
    }

    pub fn tool_changes(
        self: &Arc<Self>,
        principal: Principal,
        workspace: &str,
    ) -> Result<ToolChanges> {
        let changed = self
            .snapshot
            .load()
            .authorise(principal, workspace, Action::View)?
            .live
            .changed
            .subscribe();
        Ok(ToolChanges { kernel: self.clone(), principal, workspace: workspace.into(), changed })
    }

    /// Dropping the future cancels the call.
    pub async fn call(self: &Arc<Self>, principal: Principal, call: Call<'_>) -> Outcome {
        self.call_within(principal, call, None).await
    }

    pub(crate) async fn call_within(
        self: &Arc<Self>,
        principal: Principal,
        call: Call<'_>,
        nesting: Option<Nesting>,
    ) -> Outcome {
        self.until_ready().await;
        let outcome = self.run(principal, call, nesting).await;
        let outcome =
            outcome.unwrap_or_else(|refusal| Outcome { result: Err(refusal), logs: Vec::new() });
        self.counters.count(&outcome);
        outcome
    }

    async fn run(
        self: &Arc<Self>,
        principal: Principal,
        call: Call<'_>,
        nesting: Option<Nesting>,
    ) -> Result<Outcome> {
        let is_nested = nesting.is_some();
        // The snapshot is let go before the call runs, or a long call would keep old code in memory.
        let (live, running) = {
            let snapshot = self.snapshot.load();
            let workspace = snapshot.authorise(principal, call.workspace, Action::Call)?;
            let offer = workspace
                .offer(call.tool)
                .ok_or_else(|| no_tool(&snapshot, workspace, call.tool))?;
            let caller =
                Caller { kernel: self.clone(), principal, progress: call.progress, nesting };
            (workspace.live.clone(), offer.source.prepare(call.arguments, caller)?)
        };
        let _places = match is_nested {
            true => (None, self.admit_nested()?),
            false => (Some(live.gate.enter().await?), self.admit_root()?),
        };
        Ok(running.await)
    }
}

impl ToolChanges {
    /// Waits for the list to change. Gives `false` once the principal may no longer see it.
    pub async fn next(&mut self) -> bool {
        self.changed.changed().await.is_ok()
            && self.kernel.authorise(self.principal, &self.workspace, Action::View).is_ok()
    }
}

fn no_tool(snapshot: &Snapshot, workspace: &Workspace, tool: &str) -> Error {
    let (name, flag) = (&workspace.record.name, workspace.record.name.flag());
    let plugin = tool.split_once('_').map_or(tool, |(plugin, _)| plugin);
    let binding = workspace.bindings.get(plugin);
    if let Some(problem) = binding.and_then(|binding| binding.problem.clone()) {
        return Error { code: Code::Unavailable, reason: None, ..problem };
    }
    let hint = match nearest(tool, workspace.offers().map(|offer| offer.spec.name.as_str())) {
        _ if binding.is_none() && snapshot.plugins.contains_key(plugin) => {
            format!(
                "the plugin is installed but not enabled here: run `tenon enable {plugin}{flag}`"
            )
        }
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("`tenon tools{flag}` lists the tools"),
    };
    Error::not_found(format!("workspace `{name}` has no tool `{}`", excerpt(tool))).hint(hint)
}
