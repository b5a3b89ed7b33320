//! Everything that outlives the process. This is the only crate that uses SurrealDB.
//!
//! A change is on disk before its method returns. No method here is fast enough for the call path:
//! the kernel reads all [`Records`] once and serves from memory.

mod blobs;
mod database;
mod folder;
mod key_values;
mod migrations;
mod records;

use tenon_types::{PluginName, Result, WorkspaceId};

pub use blobs::Blobs;
pub use folder::{Address, DataFolder, Lock};
pub use key_values::KeyValues;
pub use records::{
    BindingRecord, PluginRecord, Records, TokenRecord, VersionRecord, WorkspaceRecord, Write,
};

use crate::database::Database;

pub struct Store {
    database: Database,
    blobs: Blobs,
    lock: Lock,
}

impl Store {
    /// Opens the folder that `lock` holds, and brings its format up to date.
    pub async fn open(lock: Lock) -> Result<Self> {
        let folder = lock.folder();
        // First, so that an older release refuses a folder whose migration was cut off.
        folder.mark_format()?;
        let blobs = Blobs::new(folder.subfolder("blobs")?);
        let database = Database::open(&folder.subfolder("db")?).await?;
        migrations::run(&database).await?;
        Ok(Self { database, blobs, lock })
    }

    pub fn folder(&self) -> &DataFolder {
        self.lock.folder()
    }

    /// Tells clients on this machine where to connect, for as long as the store is open.
    pub fn announce(&self, url: &str) -> Result<()> {
        self.lock.announce(url)
    }

    pub fn blobs(&self) -> &Blobs {
        &self.blobs
    }

    pub async fn records(&self) -> Result<Records> {
        Records::read(&self.database).await
    }

    /// Makes all of `writes` or none.
    pub async fn apply(&self, writes: Vec<Write>) -> Result<()> {
        records::apply(&self.database, writes).await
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

    /// Deletes what `plugin`, or every plugin, has stored in `workspace`.
    pub async fn delete_key_values(
        &self,
        workspace: &WorkspaceId,
        plugin: Option<&PluginName>,
    ) -> Result<()> {
        let prefix = [Some(&**workspace), plugin.map(|name| &**name)];
        key_values::delete_all(
            &self.database,
            prefix.into_iter().flatten().map(Into::into).collect(),
        )
        .await
    }

    pub async fn close(&self) -> Result<()> {
        self.database.close().await
    }
}
