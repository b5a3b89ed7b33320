//! The tools that a principal is shown.

use std::sync::Arc;

use tenon_types::text::{excerpt, nearest};
use tenon_types::{Code, Error, Policy, Result, ToolSpec};
use tokio::sync::watch;

use crate::devices::is_peer_tool;
use crate::snapshot::{Snapshot, Workspace};
use crate::{Action, Kernel, Principal};

/// Follows one workspace's list of tools.
pub struct ToolChanges {
    kernel: Arc<Kernel>,
    workspace: String,
    changed: watch::Receiver<()>,
}

impl Kernel {
    pub async fn tools(&self, principal: &Principal, workspace: &str) -> Result<Vec<ToolSpec>> {
        let snapshot = self.loaded().await;
        let workspace = snapshot.authorise(principal, workspace, Action::ListTools)?;
        let specs = workspace.specs().filter(|spec| principal.reaches(&spec.name));
        Ok(specs.cloned().chain(workspace.peer_specs(principal)).collect())
    }

    /// Gives `None` also while the host is starting.
    pub fn tool(&self, principal: &Principal, workspace: &str, tool: &str) -> Option<ToolSpec> {
        let snapshot = self.snapshot.load();
        let workspace = snapshot.authorise(principal, workspace, Action::ListTools).ok()?;
        let is_shown = principal.reaches(tool) && workspace.rules.policy(tool) != Policy::Deny;
        let spec = workspace.offer(tool).map(|offer| offer.spec.clone());
        spec.or_else(|| Some(workspace.peer_offer(principal, tool)?.spec)).filter(|_| is_shown)
    }

    pub fn tool_changes(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
    ) -> Result<ToolChanges> {
        let snapshot = self.snapshot.load();
        let changed =
            snapshot.authorise(principal, workspace, Action::ListTools)?.live.changed.subscribe();
        Ok(ToolChanges { kernel: self.clone(), workspace: workspace.into(), changed })
    }
}

impl ToolChanges {
    /// Waits for the list to change. Gives `false` once `holder` may no longer see it. It is asked
    /// only then, since a client may replace its token while this waits.
    pub async fn next(&mut self, holder: impl Fn() -> Principal) -> bool {
        self.changed.changed().await.is_ok()
            && self.kernel.authorise(&holder(), &self.workspace, Action::ListTools).is_ok()
    }
}

pub(crate) fn no_tool(
    snapshot: &Snapshot,
    workspace: &Workspace,
    principal: &Principal,
    tool: &str,
) -> Error {
    let (name, flag) = (&workspace.record.name, workspace.record.name.flag());
    let plugin = tool.split_once('_').map_or(tool, |(plugin, _)| plugin);
    let binding = workspace.bindings.get(plugin);
    if let Some(problem) = binding.and_then(|binding| binding.problem.clone()) {
        return Error { code: Code::Unavailable, reason: None, ..problem };
    }
    if let Some(refusal) = workspace.no_method(tool) {
        return refusal;
    }
    let shown = workspace.specs().map(|spec| spec.name.as_str()).filter(|it| principal.reaches(it));
    let hint = match nearest(tool, shown) {
        _ if binding.is_none() && snapshot.plugins.contains_key(plugin) => {
            format!(
                "the plugin is installed but not enabled here: run `tenon enable {plugin}{flag}`"
            )
        }
        _ if binding.is_none() && is_peer_tool(tool) => {
            "a device or a page has tools only while it is connected, and its owner gets them \
             only after `tenon device accept`"
                .into()
        }
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("`tenon tools{flag}` lists the tools"),
    };
    Error::not_found(format!("workspace `{name}` has no tool `{}`", excerpt(tool))).hint(hint)
}
