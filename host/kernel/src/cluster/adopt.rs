//! Puts other nodes' changes into the snapshot. A record that cannot be used stops this node from
//! serving, since to pass over it could leave a right in force.

use std::sync::Arc;
use std::time::Duration;

use tenon_store::{BindingRecord, Edited, Edits, News, PluginRecord, WorkspaceRecord};
use tenon_types::{Code, Digest, Error, Result, UserName, WorkspaceId};
use tokio::time::timeout;

use super::Node;
use super::follow::ChangeNote;
use super::settle::Unsettled;
use crate::Kernel;
use crate::agents::Enlisted;
use crate::binding::Binding;
use crate::devices::DeviceEdit;
use crate::identity::Token;
use crate::live::Live;
use crate::models::Route;
use crate::plugin::Plugin;
use crate::policy::Rules;
use crate::secrets::{Keys, Secret};
use crate::snapshot::{Snapshot, Workspace};
use crate::triggers::Armed;

/// Code that takes longer to load follows, so that no revocation waits for it.
const PROMPTLY: Duration = Duration::from_millis(500);

impl Kernel {
    /// Its caller holds the local turn.
    pub(super) async fn adopt_changes(self: &Arc<Self>, node: &Node) -> Result<()> {
        let seen = *node.revision.borrow();
        let Some(News { revision, notes, edits }) =
            node.cluster.changes_after::<ChangeNote>(seen).await?
        else {
            return Ok(());
        };
        let (mut next, mut due) = (Snapshot::clone(&self.snapshot.load()), Unsettled::default());
        if notes.iter().any(|note| note.master_key != next.keys.id()) {
            next.keys = Keys::load(&self.key_source, false)?.into();
        }
        let devices = self.adopt_records(&mut next, edits, &mut due)?;
        if next.ready {
            if let Ok(settled) = timeout(PROMPTLY, self.settle(&next, &due)).await {
                node.settle_later(settled.put_into(&mut next));
            } else {
                node.settle_soon(due);
            }
        }
        let narrowed: Vec<_> = notes.into_iter().flat_map(|note| note.narrowed).collect();
        self.publish(next, devices, &narrowed);
        node.revision.send_replace(revision);
        Ok(())
    }

    fn adopt_records(
        &self,
        next: &mut Snapshot,
        edits: Edits,
        due: &mut Unsettled,
    ) -> Result<Vec<DeviceEdit>> {
        let keys = next.keys.clone();
        for (name, record) in edits.workspaces {
            let known = next.workspaces.remove(&*name);
            if let Some(record) = record {
                due.plugins.extend(record.models.values().map(|model| model.provider.clone()));
                let name = record.name.clone();
                next.workspaces.insert(name, self.adopt_workspace(known, record)?.into());
            }
        }
        next.adopt_each(edits.bindings, |place, name, record| {
            adopt_binding(place, name, record, due);
            Ok(())
        })?;
        edits.plugins.into_iter().for_each(|(name, record)| next.adopt_plugin(&name, record, due));
        for (hash, record) in edits.tokens {
            let (tokens, hash) =
                (Arc::make_mut(&mut next.tokens), format!("sha256:{hash}").parse::<Digest>()?);
            tokens.remove(&hash);
            tokens.extend(
                record.map(|it| Token::new(it, &keys)).transpose()?.map(|it| (hash, it.into())),
            );
        }
        for (name, record) in edits.users {
            let users = Arc::make_mut(&mut next.users);
            users.remove(&name.parse::<UserName>()?);
            users.extend(record.map(|user| (user.name.clone(), user.into())));
        }
        next.adopt_each(edits.secrets, |place, name, record| {
            let known = place.secrets.remove(name);
            let Some(record) = record else { return Ok(()) };
            let secret = Secret::open(record, &keys)?.succeeding(known.as_deref());
            place.secrets.insert(secret.record.name.clone(), secret.into());
            Ok(())
        })?;
        next.adopt_each(edits.credentials, |place, key, record| {
            let (name, holder) = key.split_once('/').unwrap_or_default();
            let secret = place.secrets.get_mut(name).map(Arc::make_mut);
            secret.map_or(Ok(()), |secret| secret.adopt_credential(holder, record, &keys))
        })?;
        next.adopt_each(edits.approvals, |place, id, record| {
            place.approvals.remove(id);
            place.approvals.extend(record.map(|it| (it.id.clone(), it.into())));
            Ok(())
        })?;
        next.adopt_each(edits.agents, |place, name, record| {
            place.agents.remove(name);
            place.agents.extend(
                record.map(Enlisted::new).transpose()?.map(|it| (it.record.name.clone(), it)),
            );
            Ok(())
        })?;
        next.adopt_each(edits.triggers, |place, name, record| {
            place.triggers.remove(name);
            let armed = record.map(|record| Armed::new(record, &keys)).transpose()?;
            place.triggers.extend(armed.map(|it| (it.record.name.clone(), it)));
            Ok(())
        })?;
        let device = |(key, record): (String, _)| {
            let (workspace, id) = split(&key)?;
            Some(DeviceEdit::new(next.still(&workspace).ok()?, id, record))
        };
        Ok(edits.devices.into_iter().filter_map(device).collect())
    }

    fn adopt_workspace(
        &self,
        known: Option<Arc<Workspace>>,
        record: WorkspaceRecord,
    ) -> Result<Workspace> {
        let Some(known) = known.filter(|known| known.record.id == record.id) else {
            let live = Live::new(&record, &self.store, &self.limits);
            return Workspace::new(record, live);
        };
        let route = |(name, model): (_, _)| {
            // The old one knows whether its vendor is failing.
            let same =
                known.routes.get(name).filter(|_| known.record.models.get(name) == Some(model));
            let route =
                same.cloned().map_or_else(|| Route::new(name, model, &known.live.tenant), Ok)?;
            Ok((Clone::clone(name), route))
        };
        let routes = record.models.iter().map(route).collect::<Result<_>>()?;
        Ok(Workspace {
            rules: Rules::new(&record.policy)?.into(),
            routes,
            record,
            ..Workspace::clone(&known)
        })
    }
}

impl Snapshot {
    /// For records whose key is a workspace's id, `/`, and the rest.
    fn adopt_each<T>(
        &mut self,
        edited: Edited<T>,
        mut adopt: impl FnMut(&mut Workspace, &str, Option<T>) -> Result<()>,
    ) -> Result<()> {
        for (key, record) in edited {
            if let Some((id, rest)) = split(&key)
                && let Some(place) =
                    self.workspaces.get_mut(&id.name()).filter(|it| it.record.id == id)
            {
                adopt(Arc::make_mut(place), rest, record)?;
            }
        }
        Ok(())
    }

    fn adopt_plugin(&mut self, name: &str, record: Option<PluginRecord>, due: &mut Unsettled) {
        let known = self.plugins.remove(name);
        let Some(mut plugin) = record.map(Plugin::new) else { return };
        if let Some(known) = known {
            let in_use = self.versions_in_use(&plugin.record);
            plugin.builds.clone_from(&known.builds);
            plugin.builds.retain(|digest, _| in_use.contains(digest));
            if known.record.canary == plugin.record.canary {
                plugin.tally = known.tally.clone();
            }
        }
        let name = plugin.record.name.clone();
        self.bindings_of(&name).for_each(|(_, binding)| due.add(&binding.record));
        due.plugins.insert(name.clone());
        self.plugins.insert(name, plugin.into());
    }
}

/// The old grant ends at once, also where the code for the new one is still to be loaded.
fn adopt_binding(
    place: &mut Workspace,
    name: &str,
    record: Option<BindingRecord>,
    due: &mut Unsettled,
) {
    let known = place.bindings.remove(name);
    if let Some(known) =
        known.as_ref().filter(|it| record.as_ref().is_none_or(|new| new.salt != it.record.salt))
    {
        known.service.iter().for_each(|service| service.premises.depot.abandon());
    }
    let Some(record) = record else { return };
    due.add(&record);
    let loading = Error::new(Code::Unavailable, format!("this node is still loading `{name}`"));
    let binding = known
        .filter(|known| known.record == record)
        .unwrap_or_else(|| Binding::idle(record, Some(loading.hint("try again shortly"))).into());
    place.bindings.insert(binding.record.name.clone(), binding);
}

fn split(key: &str) -> Option<(WorkspaceId, &str)> {
    let (workspace, rest) = key.split_once('/')?;
    Some((workspace.parse().ok()?, rest))
}
