//! One generation of a service's data, and the door before it that a migration shuts.

use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tenon_runtime::Build;
use tenon_store::{BindingRecord, Depot, DepotRecord};
use tenon_types::service::ServiceTraits;
use tenon_types::{Code, Error, Result, WorkspaceId};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Service;
use super::migrate::Migration;
use super::removals::Removals;
use crate::Kernel;
use crate::binding::Binding;

/// More than can ever be inside at once. A migration takes them all.
pub(super) const PLACES: u32 = 1 << 24;
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Every binding of this generation shares it.
pub(crate) struct Premises {
    pub(crate) depot: Arc<Depot>,
    /// Whatever uses the depot holds a place. It is closed once the depot has been retired.
    pub(super) door: Arc<Semaphore>,
    /// The one that leads away from here.
    pub(super) migration: Mutex<Weak<Migration>>,
    pub(super) removals: Removals,
}

/// The data that a version of a service would have.
pub(crate) struct Storage {
    pub(super) traits: ServiceTraits,
    pub(crate) premises: Arc<Premises>,
    pub(super) stored: Option<DepotRecord>,
}

/// A door that was found shut.
pub(crate) struct Paused(Arc<Premises>);

/// A service that cannot be migrated for as long as this is held.
pub(super) struct Visit {
    pub(super) service: Arc<Service>,
    pub(super) depot: Arc<Depot>,
    _place: OwnedSemaphorePermit,
}

impl Kernel {
    /// `None` unless `build` is a service. It changes nothing.
    pub(crate) async fn plan_storage(
        &self,
        binding: &BindingRecord,
        build: &Build,
    ) -> Result<Option<Storage>> {
        let Some(traits) = build.manifest.as_ref().and_then(|it| it.service.clone()) else {
            return Ok(None);
        };
        let BindingRecord { workspace, plugin, name, .. } = binding.clone();
        let documents = self.store.documents(Some(&workspace));
        let stored = documents.get::<DepotRecord>(&DepotRecord::key(&plugin, &name)).await?;
        let (data_version, layout) = (traits.data_version, traits.layout());
        let mut record =
            DepotRecord { workspace, plugin, name, generation: 1, data_version, layout };
        if let Some(stored) = &stored {
            if stored.data_version > data_version {
                return Err(too_old(stored, data_version));
            }
            (record.layout, record.generation) =
                (record.layout.over(stored.layout.clone()), stored.generation);
            record.generation += u32::from(record != *stored);
        }
        Ok(Some(Storage { traits, premises: self.premises_of(self.store.depot(&record)), stored }))
    }

    pub(super) fn premises_of(&self, depot: Arc<Depot>) -> Arc<Premises> {
        let mut all = self.services.premises.lock();
        let known = all.get(&(Arc::as_ptr(&depot) as usize)).and_then(Weak::upgrade);
        known.unwrap_or_else(|| {
            if all.len() == all.capacity() {
                all.retain(|_, premises| premises.strong_count() > 0);
            }
            let (address, door) =
                (Arc::as_ptr(&depot) as usize, Semaphore::new(PLACES as usize).into());
            let (migration, removals) = Default::default();
            let premises = Arc::new(Premises { depot, door, migration, removals });
            all.insert(address, Arc::downgrade(&premises));
            premises
        })
    }

    /// For the host's own work on a service's data. It waits for any migration.
    pub(super) async fn visit(&self, workspace: &WorkspaceId, name: &str) -> Result<Visit> {
        loop {
            let service = self.snapshot.load().still(workspace)?.service(name)?.clone();
            match service.try_enter() {
                Ok(place) => {
                    return Ok(Visit {
                        depot: service.premises.depot.clone(),
                        service,
                        _place: place,
                    });
                }
                Err(paused) => paused.wait().await,
            }
        }
    }

    /// With their records. No binding may be using them.
    pub(crate) async fn destroy_depots(&self, depots: Vec<Arc<Depot>>) -> Result<()> {
        for depot in depots {
            self.premises_of(depot.clone()).door.close();
            depot.destroy().await?;
            let DepotRecord { workspace, plugin, name, .. } = &depot.record;
            let documents = self.store.documents(Some(workspace));
            self.store
                .apply(vec![documents.delete::<DepotRecord>(&DepotRecord::key(plugin, name))])
                .await?;
        }
        Ok(())
    }
}

fn too_old(stored: &DepotRecord, data_version: u32) -> Error {
    let DepotRecord { name, workspace, data_version: reached, .. } = stored;
    Error::conflict(format!(
        "the data of `{name}` is at version {reached}, and this code is for version {data_version}: a migration cannot be undone"
    ))
    .hint(format!(
        "use a later version, or start over with `tenon disable {name} --delete-data{}`",
        workspace.name().flag()
    ))
}

impl Service {
    pub(crate) fn try_enter(self: &Arc<Self>) -> Result<OwnedSemaphorePermit, Paused> {
        self.premises.door.clone().try_acquire_owned().map_err(|_| Paused(self.premises.clone()))
    }
}

impl Paused {
    /// Whoever has waited looks at the snapshot again, which may have the next generation.
    async fn wait(self) {
        if self.0.door.acquire().await.is_err() {
            tokio::task::yield_now().await;
        }
    }

    /// A nested call does not wait, since the migration may be waiting for its parent.
    pub(crate) async fn wait_briefly(self, is_nested: bool) -> Result<()> {
        let message = format!("`{}` is migrating its data", self.0.depot.record.name);
        let patience = if is_nested { Duration::ZERO } else { LONGEST_WAIT };
        let waited = tokio::time::timeout(patience, self.wait()).await;
        waited.map_err(|_| Error::new(Code::Unavailable, message).hint("try again shortly"))
    }
}

impl Binding {
    /// Two versions can share the calls only if they can share the data.
    pub(crate) fn check_shares_data(&self, canary: &Self) -> Result<()> {
        let [own, other] =
            [self, canary].map(|it| Some(&it.service.as_ref()?.premises.depot.record));
        match own == other {
            true => Ok(()),
            false => Err(Error::conflict(
                "a canary cannot cross a migration, or a change of collections",
            )
            .hint("install it without --canary")),
        }
    }
}
