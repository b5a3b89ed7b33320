//! All of a host's depots: the engine that they share, and those that are in use.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use surrealdb::types::Value;
use tenon_types::Result;
use tokio::sync::{OnceCell, watch};
use tokio_util::sync::CancellationToken;

use super::blobs::Shelf;
use super::table::Table;
use super::{Depot, DepotRecord};
use crate::backup::Truce;
use crate::database::{Database, Memory};
use crate::{Blobs, Cluster, DataFolder};

pub(crate) struct Depots {
    pub(crate) truce: Truce,
    pub(crate) unfit: CancellationToken,
    pub(crate) blobs: Blobs,
    folder: DataFolder,
    pub(super) cluster: Option<Arc<Cluster>>,
    engine: OnceCell<Database>,
    in_use: Mutex<HashMap<String, Vec<Weak<Depot>>>>,
}

impl Depots {
    pub(crate) fn new(
        folder: DataFolder,
        blobs: Blobs,
        cluster: Option<Arc<Cluster>>,
        unfit: CancellationToken,
    ) -> Arc<Self> {
        let engine = OnceCell::new_with(cluster.as_ref().map(|it| it.database.guarded_by("")));
        let (truce, in_use) = (Truce::new(cluster.clone()), Mutex::default());
        Arc::new(Self { truce, unfit, blobs, folder, cluster, engine, in_use })
    }

    /// All of them as they are now, for reading.
    pub(crate) async fn freeze(&self) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            truce: self.truce.clone(),
            unfit: self.unfit.clone(),
            blobs: self.blobs.clone(),
            folder: self.folder.clone(),
            cluster: None,
            engine: OnceCell::from(self.engine().await?.freeze().await?),
            in_use: Mutex::default(),
        }))
    }

    pub(crate) fn may_exist(&self) -> bool {
        self.cluster.is_some() || self.folder.path().join("services/db").exists()
    }

    pub(crate) fn touch(&self, id: Option<&str>) {
        let in_use = self.in_use.lock();
        let meant = match id {
            Some(id) => Vec::from_iter(in_use.get(id)),
            None => in_use.values().collect(),
        };
        for depot in meant.into_iter().flatten().filter_map(Weak::upgrade) {
            depot.published.send_replace(());
            depot.queued.send_replace(());
        }
    }

    pub(crate) fn get(self: &Arc<Self>, record: &DepotRecord) -> Arc<Depot> {
        let mut in_use = self.in_use.lock();
        let generations = in_use.entry(record.id()).or_default();
        generations.retain(|depot| depot.upgrade().is_some_and(|depot| !depot.is_retired()));
        if let Some(known) =
            generations.iter().filter_map(Weak::upgrade).find(|it| it.record == *record)
        {
            return known;
        }
        let depot = Arc::new(Depot {
            record: record.clone(),
            published: watch::Sender::default(),
            queued: watch::Sender::default(),
            depots: self.clone(),
            tables: Table::all(&record.layout),
            state: Arc::default(),
            is_retired: false.into(),
            publishing: Default::default(),
            shelf: Shelf::of(self.blobs.within(&record.id())),
        });
        generations.push(Arc::downgrade(&depot));
        depot
    }

    pub(super) async fn engine(&self) -> Result<&Database> {
        // Its type is hidden for the reason that `Database` hides SurrealDB's.
        let open = || -> Pin<Box<dyn Future<Output = Result<Database>> + Send + '_>> {
            Box::pin(async {
                let folder = self.folder.subfolder("services/db")?;
                Database::open(&folder, Memory::FOR_SERVICES, self.unfit.clone()).await
            })
        };
        self.engine.get_or_try_init(open).await
    }

    /// SurrealDB frees the space later, a little at a time.
    pub(super) async fn remove(&self, database: &str) -> Result<()> {
        let remove = format!("REMOVE DATABASE IF EXISTS {database}");
        self.engine().await?.run::<Value>(&remove, Vec::new()).await.map(drop)
    }

    pub(crate) async fn close(&self) -> Result<()> {
        match self.engine.get() {
            Some(engine) => engine.close().await,
            None => Ok(()),
        }
    }
}
