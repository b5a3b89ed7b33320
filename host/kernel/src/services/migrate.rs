//! Brings a service's data to what its next version declares.
//!
//! The old version drains, its data is copied into a new database, and `migrate` runs on the copy.
//! Only the change that makes the new version current points to that copy. So whatever fails, and
//! however large the data is, the old version finds its own as it left it.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use parking_lot::Mutex;
use serde_json::Value;
use tenon_runtime::{Bounds, Build, Depot, Footprint, Hook, Host, KeyValues, Remedy, Secrets};
use tenon_store::DepotRecord;
use tenon_types::service::ServiceCaller;
use tenon_types::{Actor, Code, Digest, Error, Grant, Progress, Result};
use tokio::sync::OwnedSemaphorePermit;

use super::premises::PLACES;
use super::{Access, HOST, Premises, Service};
use crate::Kernel;
use crate::binding::{Binding, Listings};
use crate::change::Change;
use crate::plugin::Plugin;
use crate::snapshot::Snapshot;

const LEAST_TIME: Duration = Duration::from_secs(60 * 60);

/// The old version takes no calls while this lasts. Dropping it before it has taken effect undoes it.
pub(crate) struct Migration {
    old: Arc<Premises>,
    new: Arc<Premises>,
    /// Of the version whose `migrate` it runs.
    digest: Digest,
    stage: Mutex<Stage>,
}

#[derive(Default)]
struct Stage {
    drained: Option<OwnedSemaphorePermit>,
    is_ready: bool,
}

/// What the kernel offers to `migrate`.
struct Migrating(Access);

impl Kernel {
    /// Those that `plugin` needs where it would replace another version.
    pub(crate) async fn migrate_ahead(
        &self,
        snapshot: &Snapshot,
        mut plugin: Plugin,
        build: &Arc<Build>,
    ) -> Result<Vec<Arc<Migration>>> {
        if build.manifest.as_ref().is_none_or(|it| it.service.is_none()) {
            return Ok(Vec::new());
        }
        plugin.builds.insert(plugin.record.current, Ok(build.clone()));
        let (mut bound, mut migrations, mut listings) =
            (Vec::new(), Vec::new(), Listings::default());
        let followers =
            snapshot.bindings_of(&plugin.record.name).filter(|(_, it)| it.record.pin.is_none());
        for (workspace, binding) in Vec::from_iter(followers) {
            // The change itself says why it cannot be bound.
            let Ok(binding) =
                self.bind(workspace, &plugin, binding.record.clone(), &mut listings).await
            else {
                return Ok(Vec::new());
            };
            bound.push(binding);
        }
        for binding in bound {
            migrations.extend(self.migrate(&binding).await?);
        }
        Ok(migrations)
    }

    /// Migrates the data of the services that `change` has bound, and has it store their records.
    pub(crate) async fn settle_services(
        self: Arc<Self>,
        change: &mut Change,
    ) -> Result<Vec<Arc<Migration>>> {
        let mut migrations = Vec::new();
        for (place, name) in std::mem::take(&mut change.services) {
            let bindings = change.next.workspaces.get(&place).map(|it| &it.bindings);
            let Some(binding) = bindings.and_then(|it| it.get(&name)).cloned() else { continue };
            let Some(service) = &binding.service else { continue };
            let (stored, record) = (service.stored.as_ref(), &service.premises.depot.record);
            if stored == Some(record) {
                continue;
            }
            migrations.extend(self.migrate(&binding).await?);
            let documents = self.store.documents(Some(&record.workspace));
            change.writes.push(documents.put(&DepotRecord::key(&record.plugin, &name), record)?);
            if let Some(stored) = stored {
                let note = change.note_in(&place, "plugin.migrate", &name)?;
                note.from(format_args!("data version {}", stored.data_version));
                note.to(format_args!("data version {}", record.data_version));
            }
        }
        Ok(migrations)
    }

    /// `None` where `binding` needs none.
    pub(crate) async fn migrate(&self, binding: &Binding) -> Result<Option<Arc<Migration>>> {
        let Some(service) = &binding.service else { return Ok(None) };
        let (new, digest) = (service.premises.clone(), service.digest);
        let Some(stored) = service.data_to_migrate() else {
            return Ok(None);
        };
        let (old, place) = (self.premises_of(self.store.depot(stored)), stored.workspace.name());
        let failed = |error: Error| {
            let error = error
                .context(format_args!("cannot migrate `{}` in workspace `{place}`", stored.name));
            Error { hint: error.hint.or(Some("nothing has changed".into())), ..error }
        };
        let migration = {
            let mut underway = old.migration.lock();
            match underway.upgrade() {
                Some(done)
                    if done.digest == digest
                        && Arc::ptr_eq(&done.new, &new)
                        && done.stage.lock().is_ready =>
                {
                    return Ok(Some(done));
                }
                // It may be waiting for the turn that this change holds.
                Some(_) => {
                    let busy = Error::new(Code::Unavailable, "another migration is under way");
                    return Err(failed(busy.hint("try again once that has ended")));
                }
                None => {}
            }
            let migration =
                Arc::new(Migration { old: old.clone(), new, digest, stage: Mutex::default() });
            *underway = Arc::downgrade(&migration);
            migration
        };
        if let Some(node) = &self.node {
            node.shut_elsewhere(stored).boxed().await.map_err(failed)?;
        }
        migration.run(service).await.map_err(failed)?;
        Ok(Some(migration))
    }
}

impl Migration {
    async fn run(&self, service: &Service) -> Result<()> {
        let drained = self.old.door.clone().acquire_many_owned(PLACES).await;
        let drained = drained
            .map_err(|_| Error::conflict("its data has been replaced or deleted meanwhile"))?;
        self.stage.lock().drained = Some(drained);
        let (old, new) = (&self.old.depot, &self.new.depot);
        new.copy_from(old).boxed().await?;
        let (from, to) = (old.record.data_version, new.record.data_version);
        if from < to && service.hooks.listens() {
            let host = Box::new(Migrating(Access { depot: new.clone(), is_reaction: false }));
            service.hooks.run(Hook::Migrate { from, to }, bounds_of(service), host).await.result?;
        }
        self.stage.lock().is_ready = true;
        Ok(())
    }

    /// Once the snapshot has the new version.
    pub(crate) async fn take_effect(&self) {
        let _drained = self.stage.lock().drained.take();
        self.old.door.close();
        self.new.depot.end_migration().await;
        if let Err(error) = self.old.depot.retire().await {
            tracing::warn!(
                "cannot delete the old data of `{}` yet: {error}",
                self.old.depot.record.name
            );
        }
    }
}

impl Drop for Migration {
    fn drop(&mut self) {
        let Some(drained) = self.stage.get_mut().drained.take() else { return };
        let (old, new) = (self.old.clone(), self.new.depot.clone());
        // The door stays shut until then, or this could wipe what the next attempt has copied.
        tokio::spawn(async move {
            if let Err(error) = new.wipe().await {
                tracing::warn!(
                    "cannot delete an unused copy of `{}` yet: {error}",
                    new.record.name
                );
            }
            old.depot.end_migration().await;
            drop(drained);
        });
    }
}

/// Whatever else it touched could not be undone.
fn bounds_of(service: &Service) -> Arc<Bounds> {
    let usual = &service.surroundings.bounds;
    let grant = Grant {
        timeout_ms: Some(usual.grant.timeout().max(LEAST_TIME).as_millis() as u64),
        memory_bytes: usual.grant.memory_bytes,
        write_bytes: Some(u64::MAX / 4),
        ..Grant::default()
    };
    let surroundings = service.surroundings.clone();
    let remedy: Remedy = Box::new(move |more| match more.timeout_ms.or(more.memory_bytes) {
        Some(_) => (surroundings.remedy)(more),
        None => "change the plugin: a migration has only its settings and its storage".into(),
    });
    usual.under(grant, remedy)
}

#[async_trait::async_trait]
impl Host for Migrating {
    fn progress(&mut self, _: Progress) {}

    async fn call_tool(&self, _: &str, _: &[u8]) -> Result<Value> {
        Err(Error::forbidden("a migration cannot call tools"))
    }

    fn service_caller(&self) -> Option<ServiceCaller> {
        let id = Actor::plugin(&self.0.depot.record.name).who.to_string();
        Some(ServiceCaller { kind: HOST, id, agent: None, thread: None, plugin: None, extra: None })
    }

    fn depot(&self) -> Option<Box<dyn Depot>> {
        Some(Box::new(self.0.clone()))
    }

    fn key_values(&self) -> Option<&dyn KeyValues> {
        None
    }

    fn secrets(&self) -> Option<Arc<dyn Secrets>> {
        None
    }

    fn footprint(&self) -> Arc<Footprint> {
        Arc::default()
    }
}
