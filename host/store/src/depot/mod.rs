//! What one service has stored in one workspace.
//!
//! Each depot is a SurrealDB database of its own, so no statement can reach another's data. They share
//! an engine, apart from the host's records, which is opened when a service first needs it.
//!
//! Everything is a document in a [`Table`]. Edges, points, the names of blobs, events and timers are
//! documents in tables that the host owns, so one kind of transaction and one copy serve them all.

mod all;
mod batch;
mod blobs;
mod commit;
mod copy;
mod cursor;
mod edges;
mod events;
mod keys;
mod queue;
mod read;
mod series;
mod table;
mod text_search;
mod vector_search;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};
use surrealdb::types::Value;
use tenon_types::service::Layout;
use tenon_types::text::{excerpt, nearest};
use tenon_types::{Code, Digest, Error, PluginName, Result, WorkspaceId};
use tokio::sync::{OwnedRwLockReadGuard, RwLock, watch};

pub(crate) use self::all::Depots;
use self::blobs::Shelf;
pub use self::blobs::{Blob, Kept, Upload};
pub use self::events::Published;
pub use self::queue::Due;
use self::table::Table;
use crate::Document;
use crate::database::Database;

/// The topic on which a node tells the id of a depot that has a new event or delivery.
pub const DEPOT_NEWS: &str = "depots";
/// A table that is defined last, and so stands for all of them.
const DEFINED: &str = "defined";

/// Says which database holds a service's data. This is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DepotRecord {
    pub workspace: WorkspaceId,
    pub plugin: PluginName,
    /// What the workspace enables it as.
    pub name: PluginName,
    /// Each migration makes the next.
    pub generation: u32,
    pub data_version: u32,
    pub layout: Layout,
}

pub struct Depot {
    pub record: DepotRecord,
    /// Touched when an event has been published, and when the depot is retired.
    pub published: watch::Sender<()>,
    /// The same for a delivery that has been queued.
    pub queued: watch::Sender<()>,
    depots: Arc<Depots>,
    tables: BTreeMap<String, Table>,
    /// Each transaction holds it for reading, so whoever holds it for writing sees none half done.
    state: Arc<RwLock<State>>,
    is_retired: AtomicBool,
    /// Transactions that publish take turns, since they would all conflict on the events' numbers.
    publishing: tokio::sync::Mutex<()>,
    shelf: Shelf,
}

#[derive(Default)]
struct State {
    open: Option<Open>,
    /// Two generations share the files of blobs, so neither may delete one.
    is_migrating: bool,
}

struct Open {
    database: Database,
    /// The lengths of the vectors that each collection has had. Each has a table.
    dimensions: BTreeMap<String, BTreeSet<usize>>,
}

type Opened = OwnedRwLockReadGuard<State, Open>;

impl Document for DepotRecord {
    const KIND: &'static str = "depot";
}

impl DepotRecord {
    pub fn key(plugin: &PluginName, name: &PluginName) -> String {
        format!("{plugin}/{name}")
    }

    /// The same in every generation.
    pub(crate) fn id(&self) -> String {
        let owner = format!("{}/{}", self.workspace, Self::key(&self.plugin, &self.name));
        Digest::of(owner).hex()[..32].into()
    }

    fn database(&self, generation: u32) -> String {
        format!("s{}_{generation}", self.id())
    }
}

impl Depot {
    /// Whether a later generation has replaced it, or it has been deleted.
    pub fn is_retired(&self) -> bool {
        self.is_retired.load(Ordering::Acquire)
    }

    /// What counts against its workspace's quota.
    pub async fn size(&self) -> Result<u64> {
        if self.is_retired() {
            return Ok(0);
        }
        self.learn_dimensions().await?;
        let (database, tables) = {
            let open = self.open().await?;
            let vectors = self.tables.values().flat_map(|table| open.vector_tables(table));
            let tables: Vec<_> =
                self.tables.values().map(|it| it.name.clone()).chain(vectors).collect();
            (open.database.clone(), tables)
        };
        let mut total = self.shelf.size().await?;
        for table in tables {
            let sum = format!("(SELECT math::sum(size) AS sum FROM {table} GROUP ALL)[0].sum ?? 0");
            total += database.run::<i64>(&sum, Vec::new()).await? as u64;
        }
        Ok(total)
    }

    /// Deletes what has grown too old, and what a crash has left behind.
    pub async fn tidy(self: &Arc<Self>) -> Result<()> {
        self.drop_old_points().await?;
        self.drop_old_events().await?;
        self.drop_old_letters().await?;
        self.sweep_blobs().await?;
        self.depots.remove(&self.record.database(self.record.generation - 1)).await
    }

    /// Deletes all of it but its record.
    pub async fn destroy(&self) -> Result<()> {
        self.retire().await?;
        for neighbour in [self.record.generation - 1, self.record.generation + 1] {
            self.depots.remove(&self.record.database(neighbour)).await?;
        }
        self.shelf.blobs.delete_all().await
    }

    /// Deletes this generation, and fails whatever still uses it.
    pub async fn retire(&self) -> Result<()> {
        self.abandon();
        self.wipe().await
    }

    /// For one that another node may delete. Whoever asks for its record gets a new one.
    pub fn abandon(&self) {
        self.is_retired.store(true, Ordering::Release);
        self.published.send_replace(());
        self.queued.send_replace(());
    }

    /// Waits for the transactions of calls that were cancelled.
    pub async fn until_quiet(&self) {
        drop(self.state.write().await);
    }

    /// Whether other nodes use it too.
    fn is_shared(&self) -> bool {
        self.depots.cluster.is_some()
    }

    fn announce(&self, news: &watch::Sender<()>) {
        news.send_replace(());
        if let Some(cluster) = &self.depots.cluster {
            cluster.bus.tell(DEPOT_NEWS, &self.record.id());
        }
    }

    /// Another node may have stored a vector of a new length.
    async fn learn_dimensions(&self) -> Result<()> {
        if !self.is_shared() {
            return Ok(());
        }
        let open = self.open().await?;
        let dimensions = dimensions_among(&open.database.tables().await?);
        if dimensions != open.dimensions {
            drop(open);
            if let Some(open) = &mut self.state.write().await.open {
                for (table, lengths) in dimensions {
                    open.dimensions.entry(table).or_default().extend(lengths);
                }
            }
        }
        Ok(())
    }

    /// Leaves it as if it had never been opened.
    pub async fn wipe(&self) -> Result<()> {
        let mut state = self.state.write().await;
        state.open = None;
        self.depots.remove(&self.record.database(self.record.generation)).await
    }

    /// One of the service's own.
    fn collection(&self, name: &str) -> Result<&Table> {
        let declared = &self.record.layout.collections;
        self.tables.get(name).filter(|_| declared.contains_key(name)).ok_or_else(|| {
            let hint = match nearest(name, declared.keys().map(String::as_str)) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "declare it in plugin.toml, as [service.collections.NAME]".into(),
            };
            Error::not_found(format!("the service has no collection `{}`", excerpt(name)))
                .hint(hint)
        })
    }

    async fn open(&self) -> Result<Opened> {
        loop {
            let state = self.state.clone().read_owned().await;
            match OwnedRwLockReadGuard::try_map(state, |state| state.open.as_ref()) {
                Ok(open) => return Ok(open),
                Err(state) => drop(state),
            }
            let mut state = self.state.write().await;
            if self.is_retired() {
                return Err(Error::new(
                    Code::Unavailable,
                    "the service's data has been replaced or deleted",
                ));
            }
            if state.open.is_none() {
                state.open = Some(Box::pin(self.connect()).await?);
            }
        }
    }

    async fn connect(&self) -> Result<Open> {
        let name = self.record.database(self.record.generation);
        let database = self.depots.engine().await?.beside(&name).await?;
        let known = database.tables().await?;
        if !known.iter().any(|table| table == DEFINED) {
            let tables: String = self.tables.values().map(Table::definition).collect();
            let define = format!(
                "DEFINE ANALYZER IF NOT EXISTS plain TOKENIZERS blank; {tables}
                 DEFINE TABLE IF NOT EXISTS {DEFINED}"
            );
            database.run::<Value>(&define, Vec::new()).await?;
        }
        Ok(Open { database, dimensions: dimensions_among(&known) })
    }

    /// `false` for one that has never been opened.
    pub(crate) async fn exists(&self) -> Result<bool> {
        let (engine, name) =
            (self.depots.engine().await?, self.record.database(self.record.generation));
        let is_listed = format!("(INFO FOR NS).databases.{name} IS NOT NONE");
        Ok(engine.run(&is_listed, Vec::new()).await?
            && engine.beside(&name).await?.tables().await?.iter().any(|table| table == DEFINED))
    }
}

fn dimensions_among(tables: &[String]) -> BTreeMap<String, BTreeSet<usize>> {
    let mut dimensions = BTreeMap::<_, BTreeSet<_>>::new();
    for (length, table) in tables.iter().filter_map(|it| Table::of_vectors(it)) {
        dimensions.entry(table.into()).or_default().insert(length);
    }
    dimensions
}

impl Open {
    fn dimensions_of(&self, table: &Table) -> impl Iterator<Item = usize> {
        self.dimensions.get(&table.name).into_iter().flatten().copied()
    }

    fn vector_tables(&self, table: &Table) -> impl Iterator<Item = String> {
        self.dimensions_of(table).map(|length| table.vectors(length))
    }
}

/// Refuses a `limit` of 0, or one past `most`.
fn within(limit: u32, most: u32) -> Result<usize> {
    match (1..=most).contains(&limit) {
        true => Ok(limit as usize),
        false => Err(Error::invalid(format!("the limit is from 1 to {most}"))),
    }
}
