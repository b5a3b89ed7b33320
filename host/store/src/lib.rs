//! Everything that outlives the process. This is the only crate that uses SurrealDB.
//!
//! A change is on disk before its method returns. No method here is fast enough for the call path:
//! the kernel reads all [`Records`] once and serves from memory.

mod backup;
mod blobs;
mod cluster;
mod database;
mod depot;
mod devices;
mod documents;
mod folder;
mod journal;
mod key_values;
mod migrations;
mod records;
mod stored_hosts;
mod sweep;
mod usage;
mod write;

use std::ops::Range;
use std::sync::Arc;

use tenon_types::{PluginName, Result, WorkspaceId};
use tokio_util::sync::CancellationToken;

pub use backup::{Backup, Contents, Manifest, Restoration, SoleBackup, Summary, verify_backup};
pub use blobs::Blobs;
pub use cluster::{
    Bus, Claim, Cluster, ClusterSettings, Edited, Edits, Inquiry, Membership, News, Roster, TURN,
    Unanswered,
};
pub use depot::{Blob, DEPOT_NEWS, Depot, DepotRecord, Due, Kept, Published, Upload};
pub use devices::{DeviceRecord, Leaving};
pub use documents::{Document, Documents, THREADS, under};
pub use folder::{Address, DataFolder, Lock, save_whole};
pub use journal::{Direction, Entries, Journal, Reading, Row};
pub use key_values::KeyValues;
pub use records::{
    AgentRecord, ApprovalRecord, BindingRecord, CredentialRecord, Holder, Mandate, Person,
    PluginRecord, Records, Sealed, SecretRecord, TokenRecord, TriggerRecord, UserRecord,
    VersionRecord, WorkspaceRecord,
};
pub use usage::UsageRecord;
pub use write::Write;

use crate::blobs::{PLUGINS, SERVICES, WORKFLOWS};
use crate::database::{Database, Memory};
use crate::depot::Depots;
use crate::migrations::FORMAT;

pub struct Store {
    database: Database,
    depots: Arc<Depots>,
    /// Holds the folders, or prefixes, of all blobs but threads'.
    root: Blobs,
    cluster: Option<Arc<Cluster>>,
    lock: Lock,
}

impl Store {
    /// Opens the folder that `lock` holds, or joins a cluster, and brings the format up to date.
    pub async fn open(lock: Lock, cluster: Option<&ClusterSettings>) -> Result<Self> {
        let store = Self::open_at(lock, cluster, FORMAT).await?;
        match store.check_whole().await {
            Ok(()) => Ok(store),
            Err(error) => store.close().await.and(Err(error)),
        }
    }

    async fn open_at(lock: Lock, cluster: Option<&ClusterSettings>, format: usize) -> Result<Self> {
        let folder = lock.folder();
        let mut unfit = CancellationToken::new();
        let (database, root, cluster) = match cluster {
            Some(settings) => {
                let cluster = Cluster::join(settings, folder, format).await?;
                unfit = cluster.membership.evicted.clone();
                (cluster.database.clone(), cluster.bucket.blobs(""), Some(cluster))
            }
            None => {
                // First, so that an older release refuses a folder whose migration was cut off.
                folder.mark_format()?;
                let database =
                    Database::open(&folder.subfolder("db")?, Memory::FOR_RECORDS, unfit.clone())
                        .await?;
                migrations::run(&database, format).await?;
                (database, Blobs::new(folder.path().into()), None)
            }
        };
        folder.prepare()?;
        let depots = Depots::new(folder.clone(), root.within(SERVICES), cluster.clone(), unfit);
        Ok(Self { database, depots, root, cluster, lock })
    }

    /// Waits until only a new start can make it work again: the other nodes have given this one up, or
    /// its disk has been full and has room again.
    pub async fn until_unfit(&self) {
        self.depots.unfit.cancelled().await;
    }

    pub fn cluster(&self) -> Option<&Arc<Cluster>> {
        self.cluster.as_ref()
    }

    pub fn folder(&self) -> &DataFolder {
        self.lock.folder()
    }

    /// Tells clients on this machine where to connect, for as long as the store is open.
    pub fn announce(&self, url: &str) -> Result<()> {
        self.lock.announce(url)
    }

    pub fn blobs(&self) -> Blobs {
        self.root.within(PLUGINS)
    }

    /// The workflows that runs have used. They outlast their plugins' versions, as runs may.
    pub fn workflow_blobs(&self) -> Blobs {
        self.root.within(WORKFLOWS)
    }

    pub fn thread_blobs(&self, workspace: &WorkspaceId, project: &str, thread: &str) -> Blobs {
        Blobs::new(self.folder().projects(workspace).join(project).join("threads").join(thread))
    }

    /// A workspace's, or with `None` the host's own.
    pub fn documents(&self, workspace: Option<&WorkspaceId>) -> Documents {
        Documents::new(self.database.clone(), workspace.map_or("", |id| id))
    }

    pub async fn records(&self) -> Result<Records> {
        Records::read(&self.database).await
    }

    /// Makes all of `writes` or none.
    pub async fn apply(&self, writes: Vec<Write>) -> Result<()> {
        write::apply(&self.database, writes).await
    }

    /// The same for what nobody else writes, which a lost answer therefore need not fail.
    pub async fn apply_own(&self, writes: Vec<Write>) -> Result<()> {
        write::apply_own(&self.database, writes).await
    }

    /// The storage of `plugin` where `workspace` enables it as `name`.
    pub fn key_values(
        &self,
        workspace: &WorkspaceId,
        plugin: &PluginName,
        name: &PluginName,
    ) -> KeyValues {
        KeyValues::new(self.database.clone(), [&**workspace, plugin, name].map(String::from))
    }

    /// Deletes what has been stored in `workspace`. `owner` narrows that to a plugin, and then to
    /// the name that it is enabled as.
    pub async fn delete_key_values(
        &self,
        workspace: &WorkspaceId,
        owner: &[&PluginName],
    ) -> Result<()> {
        let prefix = [&**workspace].into_iter().chain(owner.iter().map(|name| &***name));
        key_values::delete_all(&self.database, prefix.map(Into::into).collect()).await
    }

    /// What the plugins of `workspace` have stored, as it counts against its quota.
    pub async fn size_of_key_values(&self, workspace: &WorkspaceId) -> Result<u64> {
        key_values::size(&self.database, vec![workspace.to_string()]).await
    }

    /// Those who ask for the same record share one.
    pub fn depot(&self, record: &DepotRecord) -> Arc<Depot> {
        self.depots.get(record)
    }

    /// Wakes whoever waits for news of a depot, or with `None` of any, since another node may have some.
    pub fn touch_depots(&self, id: Option<&str>) {
        self.depots.touch(id);
    }

    /// Also those of the services that are disabled.
    pub async fn depots_in(&self, workspace: &WorkspaceId) -> Result<Vec<Arc<Depot>>> {
        let documents = self.documents(Some(workspace));
        let records = documents.list(under(""), Direction::Forward, u32::MAX as usize).await?;
        Ok(records.iter().map(|(_, record)| self.depot(record)).collect())
    }

    pub async fn size_of_depots(&self, workspace: &WorkspaceId) -> Result<u64> {
        let mut total = 0;
        for depot in self.depots_in(workspace).await? {
            total += depot.size().await?;
        }
        Ok(total)
    }

    pub async fn size_of_threads(&self, workspace: &WorkspaceId) -> Result<u64> {
        self.documents(Some(workspace)).weight(THREADS).await
    }

    /// The rows of the days from the first to the last, each as `YYYY-MM-DD` or the start of that.
    pub async fn usage(
        &self,
        workspace: &WorkspaceId,
        days: [&str; 2],
        most: usize,
    ) -> Result<Vec<UsageRecord>> {
        usage::read(&self.database, workspace, days, most).await
    }

    pub async fn delete_usage(&self, workspace: &WorkspaceId) -> Result<()> {
        usage::delete_all(&self.database, workspace).await
    }

    /// The rows within `numbers`, going in `direction`.
    pub fn read(
        &self,
        journal: &Journal,
        numbers: Range<u64>,
        direction: Direction,
    ) -> Reading<'_> {
        journal.read(&self.database, numbers, direction)
    }

    /// For a journal that is written outside the turn of changes. `mark` is for [`Journal::mark`].
    pub async fn append(&self, rows: &[Entries], mark: (&str, u64)) -> Result<()> {
        match &self.cluster {
            Some(cluster) => cluster.append(rows).await,
            None => {
                let mark = Journal::mark(mark.0, mark.1);
                self.apply(rows.iter().map(Entries::write).chain([mark]).collect()).await
            }
        }
    }

    /// Deletes the rows whose entries all lie before `end`.
    pub async fn trim(&self, journal: &Journal, end: u64) -> Result<()> {
        journal.trim(&self.database, end).await
    }

    /// The number last given to [`Journal::mark`].
    pub async fn last_mark(&self, series: &str) -> Result<u64> {
        Journal::last_mark(&self.database, series).await
    }

    pub async fn close(&self) -> Result<()> {
        if let Some(cluster) = &self.cluster {
            cluster.membership.leave().await;
        }
        self.depots.close().await.and(self.database.close().await)
    }
}
