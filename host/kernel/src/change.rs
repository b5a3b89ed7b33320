//! A change to the host's state: prepared aside, stored with its audit entries, and then shown to
//! everyone at once.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use tenon_store::{Claim, WorkspaceRecord, Write};
use tenon_types::view::Event;
use tenon_types::{Actor, Error, PluginName, Result, WorkspaceId, WorkspaceName};
use tokio::sync::OwnedMutexGuard;

use crate::binding::Binding;
use crate::devices::DeviceEdit;
use crate::records::{Note, Numbers};
use crate::snapshot::{Snapshot, Workspace};
use crate::triggers::is_job;
use crate::{Action, Kernel, Principal, detached};

/// Dropping it abandons the change.
pub(crate) struct Change {
    pub(crate) next: Snapshot,
    pub(crate) writes: Vec<Write>,
    pub(crate) notes: Vec<Note>,
    /// Where someone may have lost a right. `None` is everywhere.
    pub(crate) narrowed: Vec<Option<WorkspaceId>>,
    /// The services that it has bound, whose data may have to be made or migrated.
    pub(crate) services: BTreeSet<(WorkspaceName, PluginName)>,
    /// They take effect with the snapshot, which does not hold them.
    pub(crate) devices: Vec<DeviceEdit>,
    by: Actor,
    kernel: Arc<Kernel>,
    turn: Turn,
}

/// The sole right to change the set-up and to add to the audit log, on this node and any other.
pub(crate) struct Turn {
    pub(crate) numbers: OwnedMutexGuard<Numbers>,
    _claim: Option<Claim>,
}

/// Keeps the next change waiting, while this one clears up after itself.
pub(crate) struct Committed {
    pub(crate) snapshot: Arc<Snapshot>,
    _turn: Turn,
}

impl Kernel {
    pub(crate) async fn begin(self: &Arc<Self>, by: &Actor) -> Result<Change> {
        self.until_ready().await;
        self.begin_now(by).await
    }

    /// For changes that need no plugin's code.
    pub(crate) async fn begin_now(self: &Arc<Self>, by: &Actor) -> Result<Change> {
        let turn = self.take_turn().await?;
        Ok(Change {
            next: Snapshot::clone(&self.snapshot.load()),
            writes: Vec::new(),
            notes: Vec::new(),
            narrowed: Vec::new(),
            services: BTreeSet::new(),
            devices: Vec::new(),
            by: by.clone(),
            kernel: self.clone(),
            turn,
        })
    }

    pub(crate) fn take_turn(self: &Arc<Self>) -> BoxFuture<'_, Result<Turn>> {
        Box::pin(async {
            let Some(node) = &self.node else {
                return Ok(Turn {
                    numbers: self.changing.clone().lock_owned().await,
                    _claim: None,
                });
            };
            // In this order, so that a node which waits can still adopt the changes before its own.
            let claim = node.claim_turn().await?;
            let mut numbers = self.changing.clone().lock_owned().await;
            self.prepare_turn(node, &mut numbers).await?;
            Ok(Turn { numbers, _claim: Some(claim) })
        })
    }

    /// Shows `next` to everyone. Its caller holds the local turn.
    pub(crate) fn publish(
        &self,
        next: Snapshot,
        devices: Vec<DeviceEdit>,
        narrowed: &[Option<WorkspaceId>],
    ) -> Arc<Snapshot> {
        let snapshot = Arc::new(next);
        let before = self.snapshot.swap(snapshot.clone());
        for workspace in edited(&before, &snapshot) {
            workspace.live.adopt(workspace.record.quota);
        }
        devices.into_iter().for_each(DeviceEdit::take_effect);
        notify(&before, &snapshot, narrowed);
        self.services.may_have_changed();
        snapshot
    }
}

impl Change {
    pub(crate) fn authorise(
        &self,
        principal: &Principal,
        workspace: &str,
        action: Action,
    ) -> Result<WorkspaceName> {
        Ok(self.next.authorise(principal, workspace, action)?.record.name.clone())
    }

    pub(crate) fn workspace(&self, name: &WorkspaceName) -> Result<&Arc<Workspace>> {
        self.next.workspace(name)
    }

    pub(crate) fn workspace_mut(&mut self, name: &WorkspaceName) -> Result<&mut Workspace> {
        let missing = || Error::not_found(format!("there is no workspace `{name}`"));
        self.next.workspaces.get_mut(name).map(Arc::make_mut).ok_or_else(missing)
    }

    /// Changes a workspace's record, and gives the workspace as it then is.
    pub(crate) fn edit_record<T>(
        &mut self,
        name: &WorkspaceName,
        edit: impl FnOnce(&mut WorkspaceRecord) -> T,
    ) -> Result<Arc<Workspace>> {
        edit(&mut self.workspace_mut(name)?.record);
        self.workspace(name).cloned()
    }

    /// Puts `binding` into the next snapshot. Storing its record is up to the caller.
    pub(crate) fn bind(&mut self, workspace: &WorkspaceName, binding: Binding) -> Result<()> {
        if binding.service.is_some() {
            self.services.insert((workspace.clone(), binding.record.name.clone()));
        }
        let bindings = &mut self.workspace_mut(workspace)?.bindings;
        bindings.insert(binding.record.name.clone(), Arc::new(binding));
        Ok(())
    }

    /// Adds an entry to the audit log.
    pub(crate) fn note(&mut self, action: &str, target: impl Display) -> &mut Note {
        self.notes.push_mut(Note::new(action, target))
    }

    pub(crate) fn note_in(
        &mut self,
        workspace: &WorkspaceName,
        action: &str,
        target: impl Display,
    ) -> Result<&mut Note> {
        let workspace = self.workspace(workspace)?.clone();
        Ok(self.note(action, target).within(&workspace))
    }

    /// Tells what `steps` would do, and leaves the change as it was.
    pub(crate) fn rehearse(
        &mut self,
        steps: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Vec<Event>> {
        let (next, narrowed) = (self.next.clone(), self.narrowed.clone());
        let (written, noted) = (self.writes.len(), self.notes.len());
        steps(self)?;
        (self.next, self.narrowed) = (next, narrowed);
        self.writes.truncate(written);
        Ok(self.notes.drain(noted..).map(|note| note.event).collect())
    }

    pub(crate) async fn commit(mut self) -> Result<Committed> {
        let migrations = self.kernel.clone().settle_services(&mut self).boxed().await?;
        let Self { next, mut writes, notes, narrowed, devices, by, kernel, mut turn, .. } = self;
        writes.extend(edited(&kernel.snapshot.load(), &next).map(|it| it.record.save()));
        writes.extend(kernel.tell_of(&next, &mut turn.numbers, &by, notes)?);
        let node = kernel.node.as_ref().filter(|_| !writes.is_empty());
        if let Some(node) = node {
            node.prepare_others(&kernel.snapshot.load_full(), &next).boxed().await;
        }

        // A client that leaves must not part the disk from the snapshot.
        detached(async move {
            let adds_job = writes.iter().any(is_job);
            let node = kernel.node.as_ref().filter(|_| !writes.is_empty());
            match node {
                Some(node) => node.store(writes, &next, &narrowed).boxed().await?,
                None if writes.is_empty() => {}
                None => kernel.store.apply(writes).await?,
            }
            let snapshot = kernel.publish(next, devices, &narrowed);
            if let Some(node) = node {
                node.spread().boxed().await;
            }
            for migration in migrations {
                migration.take_effect().await;
            }
            if adds_job {
                kernel.jobs_are_due();
            }
            Ok(Committed { snapshot, _turn: turn })
        })
        .await
    }
}

/// The workspaces whose own record is new or different. Each is stored once, however often one
/// change has edited it.
fn edited<'a>(before: &Snapshot, after: &'a Snapshot) -> impl Iterator<Item = &'a Arc<Workspace>> {
    after.workspaces.iter().filter_map(move |(name, new)| {
        let is_same = |old: &Arc<Workspace>| Arc::ptr_eq(old, new) || old.record == new.record;
        (!before.workspaces.get(name).is_some_and(is_same)).then_some(new)
    })
}

fn notify(before: &Snapshot, after: &Snapshot, narrowed: &[Option<WorkspaceId>]) {
    for (name, old) in &before.workspaces {
        let same_tools = |new: &Arc<Workspace>| {
            // No client has been shown a list of tools before the host is ready.
            !before.ready || Arc::ptr_eq(old, new) || old.specs().eq(new.specs())
        };
        let is_narrowed =
            narrowed.iter().any(|id| id.as_ref().is_none_or(|id| *id == old.record.id));
        if is_narrowed || !after.workspaces.get(name).is_some_and(same_tools) {
            old.live.changed.send_replace(());
        }
    }
}
