//! Loads and binds the code that other nodes' changes call for. That can take long, so it happens
//! outside the turn, and is dropped where a later change has overtaken it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use tenon_store::BindingRecord;
use tenon_types::{Code, Error, PluginName, WorkspaceId};
use tokio::time::timeout;

use super::Node;
use crate::Kernel;
use crate::binding::{Binding, Listings};
use crate::plugin::Plugin;
use crate::snapshot::{Snapshot, Uses, Workspace};

const TRIED_AGAIN_AFTER: Duration = Duration::from_secs(15);

#[derive(Default)]
pub(super) struct Unsettled {
    pub(super) plugins: BTreeSet<PluginName>,
    bindings: BTreeSet<(WorkspaceId, PluginName)>,
}

#[derive(Default)]
pub(super) struct Settled {
    plugins: BTreeMap<PluginName, Plugin>,
    /// Each with the one that it is to replace.
    bindings: Vec<(Arc<Binding>, Binding)>,
    failed: Unsettled,
}

impl Unsettled {
    pub(super) fn add(&mut self, binding: &BindingRecord) {
        self.plugins.insert(binding.plugin.clone());
        self.bindings.insert((binding.workspace.clone(), binding.name.clone()));
    }
}

impl Node {
    pub(super) fn settle_later(&self, more: Unsettled) {
        let mut due = self.unsettled.lock();
        due.plugins.extend(more.plugins);
        due.bindings.extend(more.bindings);
    }

    pub(super) fn settle_soon(&self, more: Unsettled) {
        self.settle_later(more);
        self.is_unsettled.notify_one();
    }
}

impl Settled {
    /// Gives what has failed.
    pub(super) fn put_into(mut self, next: &mut Snapshot) -> Unsettled {
        self.plugins.retain(|name, built| {
            let Some(plugin) = next.plugins.get_mut(name).map(Arc::make_mut) else { return false };
            let [own, now] = [&built.record, &plugin.record].map(|it| (it.current, it.canary));
            if own == now {
                plugin.builds.extend(std::mem::take(&mut built.builds));
            }
            own == now
        });
        for (old, new) in self.bindings {
            let place = next.workspaces.get_mut(&new.record.workspace.name()).map(Arc::make_mut);
            if let Some(binding) = place.and_then(|place| place.bindings.get_mut(&new.record.name))
                && Arc::ptr_eq(binding, &old)
                && self.plugins.contains_key(&new.record.plugin)
            {
                *binding = new.into();
            }
        }
        self.failed
    }
}

impl Kernel {
    pub(super) async fn keep_settling(self: &Arc<Self>, node: &Node) {
        loop {
            let _ = timeout(TRIED_AGAIN_AFTER, node.is_unsettled.notified()).await;
            // The change that has asked for this may not be in the snapshot yet.
            drop(self.changing.lock().await);
            let due = std::mem::take(&mut *node.unsettled.lock());
            if !due.plugins.is_empty() {
                self.settle_now(node, &due).await;
            }
        }
    }

    /// For one whose data another node has migrated.
    pub(crate) async fn bind_again(
        self: &Arc<Self>,
        node: &Node,
        workspace: &WorkspaceId,
        name: &str,
    ) {
        let mut due = Unsettled::default();
        let binding = self
            .snapshot
            .load()
            .still(workspace)
            .ok()
            .and_then(|it| it.bindings.get(name).cloned());
        binding.inspect(|binding| due.add(&binding.record));
        self.settle_now(node, &due).await;
    }

    async fn settle_now(self: &Arc<Self>, node: &Node, due: &Unsettled) {
        let settled = self.settle(&self.snapshot.load_full(), due).await;
        let _turn = self.changing.lock().await;
        let mut next = Snapshot::clone(&self.snapshot.load());
        node.settle_later(settled.put_into(&mut next));
        self.publish(next, Vec::new(), &[]);
    }

    pub(super) async fn settle(&self, snapshot: &Snapshot, due: &Unsettled) -> Settled {
        let (mut settled, mut listings) = (Settled::default(), Listings::default());
        let uses = Uses::of(snapshot);
        for name in &due.plugins {
            let Some(mut plugin) = snapshot.plugins.get(name).map(|it| Plugin::clone(it)) else {
                continue;
            };
            self.load_versions_in_use(&uses, &mut plugin, &mut |_| {}).await;
            if plugin.builds.values().any(Result::is_err) {
                settled.failed.plugins.insert(name.clone());
            }
            settled.plugins.insert(name.clone(), plugin);
        }
        for (workspace, name) in &due.bindings {
            let Ok(place) = snapshot.still(workspace) else { continue };
            let Some(old) = place.bindings.get(name) else { continue };
            let Some(plugin) = settled.plugins.get_mut(&old.record.plugin) else { continue };
            let new = self.rebind(place, plugin, old, &mut listings).await;
            if new.as_ref().is_none_or(|new| new.problem.is_some()) {
                settled.failed.add(&old.record);
            }
            settled.bindings.extend(new.map(|new| (old.clone(), new)));
        }
        settled
    }

    /// `None` where the old one serves on, since the data has yet to be migrated to the new.
    async fn rebind(
        &self,
        place: &Workspace,
        plugin: &mut Plugin,
        old: &Binding,
        listings: &mut Listings,
    ) -> Option<Binding> {
        let record = old.record.clone();
        if plugin.builds.is_empty() && plugin.waits_for_use(&record) {
            return Some(Binding::idle(record, None));
        }
        self.wake(plugin).await;
        let problem = match self.bind(place, plugin, record.clone(), listings).await {
            Ok(new) => match new.service.as_ref().and_then(|it| it.data_to_migrate()) {
                None => return Some(new),
                Some(data)
                    if old.service.as_ref().is_some_and(|it| it.premises.depot.record == *data) =>
                {
                    return None;
                }
                Some(_) => Error::new(
                    Code::Unavailable,
                    format!("`{}` is migrating its data", record.name),
                ),
            },
            Err(error) => error,
        };
        tracing::warn!(
            "`{}` offers no tools in workspace `{}`: {problem}",
            record.name,
            place.record.name
        );
        Some(Binding::idle(record, Some(problem)))
    }
}
