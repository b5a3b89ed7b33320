//! Creating, listing and deleting workspaces.

use std::io::ErrorKind;
use std::sync::Arc;

use tenon_store::{BindingRecord, WorkspaceRecord};
use tenon_types::view::{NewWorkspace, WorkspaceSummary};
use tenon_types::{Error, Grant, Result, WorkspaceId};

use crate::binding::{Binding, Listings};
use crate::snapshot::Workspace;
use crate::{Kernel, Principal, now, random};

impl Kernel {
    pub async fn workspaces(&self, principal: Principal) -> Result<Vec<WorkspaceSummary>> {
        Ok(self
            .loaded()
            .await
            .visible_to(principal)?
            .map(|workspace| workspace.summary())
            .collect())
    }

    /// Does not wait for the host to be ready, so that an editor's handshake never waits for the
    /// compiler. The tools then appear together with everyone else's.
    pub async fn create_workspace(
        self: &Arc<Self>,
        principal: Principal,
        request: NewWorkspace,
    ) -> Result<WorkspaceSummary> {
        self.authorise_host(principal, "create workspaces")?;
        let NewWorkspace { name, mut mount, plugins } = request;
        if let Some(mount) = &mut mount {
            mount.path = self.check_mount(&mount.path)?;
        }
        let mut change = self.begin_now().await;
        if change.next.workspaces.contains_key(&name) {
            return Err(Error::conflict(format!("the workspace `{name}` already exists")));
        }
        let record = WorkspaceRecord {
            id: WorkspaceId::new(&name, random()?),
            name: name.clone(),
            mount,
            created_at: now(),
        };
        change.writes.push(record.save());
        let mut workspace = Workspace::new(record, self.limits.calls_per_workspace);

        for (name, wanted) in plugins {
            let mut grant = Grant::default();
            self.widen(&change.next, principal, &workspace.record, &mut grant, wanted)?;
            let plugin = change.next.plugin(&name)?;
            let record = BindingRecord {
                workspace: workspace.record.id.clone(),
                plugin: name.clone(),
                name,
                grant,
                pin: None,
            };
            change.writes.push(record.save());
            let binding = match change.next.ready {
                true => self.bind(&workspace, plugin, record, &mut Listings::default()).await?,
                false => Binding::idle(record, None),
            };
            workspace.bindings.insert(binding.record.name.clone(), Arc::new(binding));
        }
        let summary = workspace.summary();
        change.next.workspaces.insert(name, Arc::new(workspace));
        change.commit().await.map(|_| summary)
    }

    /// Its grants, tokens, files and plugins' data go with it. A mounted folder is left alone.
    pub async fn delete_workspace(
        self: &Arc<Self>,
        principal: Principal,
        name: &str,
    ) -> Result<()> {
        self.authorise_host(principal, "delete workspaces")?;
        let mut change = self.begin().await;
        let workspace = change.next.workspaces.remove(name).ok_or_else(|| Error {
            hint: Some("see `tenon workspace list`".into()),
            ..change.next.no_workspace(name)
        })?;
        if workspace.record.name.is_default() {
            return Err(Error::conflict("the workspace `default` cannot be deleted"));
        }
        let id = workspace.record.id.clone();
        change.writes.push(workspace.record.delete());
        change.writes.extend(workspace.bindings.values().map(|binding| binding.record.delete()));
        let tokens = change.next.tokens.extract_if(|_, token| token.workspace == id);
        change.writes.extend(tokens.map(|(_, token)| token.delete()));
        drop(change.commit().await?);

        // No later workspace has this id, so what a failure leaves here is out of everyone's reach.
        let kernel = self.clone();
        let clear = async move {
            kernel.store.delete_key_values(&id, None).await?;
            match tokio::fs::remove_dir_all(kernel.store.folder().workspace(&id)).await {
                Err(cause) if cause.kind() != ErrorKind::NotFound => {
                    Err(Error::internal("delete its files", cause))
                }
                _ => Ok(()),
            }
        };
        tokio::spawn(clear).await.map_err(|panic| Error::internal("delete its data", panic))?
    }
}
