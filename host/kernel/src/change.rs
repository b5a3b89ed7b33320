//! A change to the host's state: prepared aside, stored, and then shown to everyone at once.

use std::sync::Arc;

use tenon_store::Write;
use tenon_types::{Error, Result, WorkspaceName};
use tokio::sync::OwnedMutexGuard;

use crate::Kernel;
use crate::binding::Binding;
use crate::snapshot::{Snapshot, Workspace};

/// Dropping it abandons the change.
pub(crate) struct Change {
    pub(crate) next: Snapshot,
    pub(crate) writes: Vec<Write>,
    kernel: Arc<Kernel>,
    turn: OwnedMutexGuard<()>,
}

/// Keeps the next change waiting, while this one clears up after itself.
pub(crate) struct Committed {
    pub(crate) snapshot: Arc<Snapshot>,
    _turn: OwnedMutexGuard<()>,
}

impl Kernel {
    pub(crate) async fn begin(self: &Arc<Self>) -> Change {
        self.until_ready().await;
        self.begin_now().await
    }

    /// For changes that need no plugin's code.
    pub(crate) async fn begin_now(self: &Arc<Self>) -> Change {
        let turn = self.changing.clone().lock_owned().await;
        Change {
            next: Snapshot::clone(&self.snapshot.load()),
            writes: Vec::new(),
            kernel: self.clone(),
            turn,
        }
    }
}

impl Change {
    pub(crate) fn workspace_mut(&mut self, name: &WorkspaceName) -> Option<&mut Workspace> {
        self.next.workspaces.get_mut(name).map(Arc::make_mut)
    }

    /// Puts `binding` into the next snapshot. Storing its record is up to the caller.
    pub(crate) fn bind(&mut self, workspace: &WorkspaceName, binding: Binding) {
        if let Some(workspace) = self.workspace_mut(workspace) {
            workspace.bindings.insert(binding.record.name.clone(), Arc::new(binding));
        }
    }

    pub(crate) async fn commit(self) -> Result<Committed> {
        let Self { next, writes, kernel, turn } = self;
        // In a task of its own, so that a client which leaves cannot part the disk from the snapshot.
        let commit = async move {
            if !writes.is_empty() {
                kernel.store.apply(writes).await?;
            }
            let snapshot = Arc::new(next);
            let before = kernel.snapshot.swap(snapshot.clone());
            notify(&before, &snapshot);
            Ok(Committed { snapshot, _turn: turn })
        };
        tokio::spawn(commit).await.map_err(|panic| Error::internal("store the change", panic))?
    }
}

fn notify(before: &Snapshot, after: &Snapshot) {
    // No client has been shown a list of tools before the host is ready.
    for (name, old) in before.workspaces.iter().filter(|_| before.ready) {
        let same_tools = |new: &Arc<Workspace>| {
            Arc::ptr_eq(old, new)
                || old.offers().map(|offer| &offer.spec).eq(new.offers().map(|offer| &offer.spec))
        };
        if !after.workspaces.get(name).is_some_and(same_tools) {
            old.live.changed.send_replace(());
        }
    }
}
