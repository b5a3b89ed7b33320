//! Creating, listing and deleting workspaces.

use std::collections::BTreeMap;
use std::sync::Arc;

use tenon_sandbox::delete_folder;
use tenon_store::{BindingRecord, DeviceRecord, Journal, WorkspaceRecord, under};
use tenon_types::view::{NewWorkspace, WorkspaceSummary};
use tenon_types::{Error, Grant, Mount, Quota, Result, WorkspaceId, WorkspaceName};

use crate::binding::{Binding, Listings};
use crate::change::Change;
use crate::enable::salt;
use crate::live::Live;
use crate::snapshot::Workspace;
use crate::{Action, Kernel, Principal, Unwanted, detached, now, random};

impl Kernel {
    pub async fn workspaces(&self, principal: &Principal) -> Result<Vec<WorkspaceSummary>> {
        let snapshot = self.loaded().await;
        let summary = |(workspace, _): (&Arc<Workspace>, _)| match principal.is_for_tools_only() {
            true => WorkspaceSummary {
                mount: None,
                plugins: Vec::new(),
                tool_count: 0,
                ..workspace.summary()
            },
            false => workspace.summary(),
        };
        Ok(snapshot.roles_of(principal)?.map(summary).collect())
    }

    /// Does not wait for the host to be ready, so that an editor's handshake never waits for the
    /// compiler. The tools then appear together with everyone else's.
    pub async fn create_workspace(
        self: &Arc<Self>,
        principal: &Principal,
        request: NewWorkspace,
    ) -> Result<WorkspaceSummary> {
        self.authorise_host(principal, Action::ManageWorkspaces)?;
        let NewWorkspace { name, mount, plugins } = request;
        let mount = self.checked(mount)?;
        let mut change = self.begin_now(principal.actor()).await?;
        self.add_workspace(&mut change, &name, mount)?;
        let workspace = change.workspace(&name)?.clone();
        for (plugin, wanted) in plugins {
            let mut grant = Grant::default();
            self.widen(&change.next, principal, &workspace.record, &mut grant, wanted)?;
            let mut installed = change.next.plugin(&plugin)?.clone();
            let record = BindingRecord {
                workspace: workspace.record.id.clone(),
                name: plugin.clone(),
                plugin,
                grant,
                pin: None,
                salt: salt()?,
            };
            let binding = match change.next.ready {
                true => {
                    self.wake(Arc::make_mut(&mut installed)).await;
                    change.next.plugins.insert(record.plugin.clone(), installed.clone());
                    self.bind(&workspace, &installed, record, &mut Listings::default()).await?
                }
                false => Binding::idle(record, None),
            };
            change.store_binding(&name, binding)?;
        }
        Ok(change.commit().await?.snapshot.workspace(&name)?.summary())
    }

    pub(crate) fn add_workspace(
        &self,
        change: &mut Change,
        name: &WorkspaceName,
        mount: Option<Mount>,
    ) -> Result<()> {
        if change.next.workspaces.contains_key(name) {
            return Err(Error::conflict(format!("the workspace `{name}` already exists")));
        }
        let mounted =
            mount.as_ref().map(|it| format!("on {}, to {}", it.path.display(), it.access));
        let record = WorkspaceRecord {
            id: WorkspaceId::new(name, random()?),
            name: name.clone(),
            mount,
            created_at: now(),
            quota: Quota::default(),
            members: BTreeMap::new(),
            policy: BTreeMap::new(),
            models: BTreeMap::new(),
            budgets: BTreeMap::new(),
        };
        let live = Live::new(&record, &self.store, &self.limits);
        let workspace = Workspace::new(record, live)?;
        change.note("workspace.create", name).within(&workspace).between(None, mounted);
        change.next.workspaces.insert(name.clone(), Arc::new(workspace));
        Ok(())
    }

    /// All that it holds goes with it, but for its entries in the host's audit log. A mounted folder
    /// is left alone.
    pub async fn delete_workspace(
        self: &Arc<Self>,
        principal: &Principal,
        name: &str,
    ) -> Result<()> {
        self.authorise_host(principal, Action::ManageWorkspaces)?;
        let mut change = self.begin(principal.actor()).await?;
        let hint = || Some("see `tenon workspace list`".into());
        let workspace =
            change.next.workspace(name).map_err(|it| Error { hint: hint(), ..it })?.clone();
        let WorkspaceRecord { id, name, .. } = workspace.record.clone();
        if name.is_default() {
            return Err(Error::conflict("the workspace `default` cannot be deleted"));
        }
        workspace.secrets.keys().try_for_each(|secret| change.delete_secret(&name, secret))?;
        change.drop_approvals(&name, |_| true)?;
        change.drop_tokens(|token| token.record.workspace.as_ref() == Some(&id));
        change.writes.extend(workspace.bindings.values().map(|binding| binding.record.delete()));
        change.writes.extend(workspace.agents.values().map(|agent| agent.record.delete()));
        change.writes.extend(workspace.triggers.values().map(|trigger| trigger.record.delete()));
        change.writes.push(workspace.record.delete());
        change.note("workspace.delete", &name).within(&workspace);
        change.next.workspaces.remove(&name);
        drop(change.commit().await?);
        // No later workspace has this id, so what a failure leaves here is out of everyone's reach.
        let kernel = self.clone();
        detached(async move {
            kernel.stop_sandboxes(&id, Unwanted::All).await;
            kernel.store.delete_key_values(&id, &[]).await?;
            kernel.destroy_depots(kernel.store.depots_in(&id).await?).await?;
            kernel.flush_records().await?;
            kernel.store.delete_usage(&id).await?;
            for journal in [Journal::calls(&id), Journal::audit(Some(&id))] {
                kernel.store.trim(&journal, u64::MAX).await?;
            }
            kernel.host_documents().clear::<DeviceRecord>(under(&format!("{id}/"))).await?;
            kernel.store.documents(Some(&id)).clear_all().await?;
            delete_folder(&kernel.store.folder().projects(&id)).await?;
            delete_folder(&kernel.store.folder().workspace(&id)).await
        })
        .await
    }
}
