//! SurrealDB within this process, on SurrealKV.

use std::path::Path;
use std::sync::Arc;

use surrealdb::Surreal;
use surrealdb::engine::local::Db;
use surrealdb::types::{RecordId, Value};
use surrealdb_cnf::ConfigMap;
use surrealdb_core::kvs::Datastore;
use tenon_types::limits::{KIB, MIB};
use tenon_types::{Error, Result};
use tokio_util::sync::CancellationToken;

use super::disk::Disk;
use super::finishing::Finishing;
use super::frozen::Frozen;
use super::{Database, Engine, NAMESPACE, RECORDS, bound, may_write, until_no_conflict, unusable};

/// A read of one row loads a whole block.
const BLOCK: u64 = 16 * KIB;
/// What indexes add to a transaction only the database can count. A key takes some 350 bytes.
const TRANSACTION_KEYS: u64 = 120_000;

/// SurrealKV's own defaults take half of the machine's.
pub(crate) struct Memory {
    block_cache: u64,
    /// It can never be made smaller: a log that a crash has left has to fit in it.
    pub(super) memtable: u64,
    has_indexes: bool,
}

impl Memory {
    pub(crate) const FOR_RECORDS: Self =
        Self { block_cache: 4 * MIB, memtable: 32 * MIB, has_indexes: false };
    /// SurrealDB tidies an index in transactions of its own, of up to 150,000 keys or 16 MiB of vectors.
    pub(crate) const FOR_SERVICES: Self =
        Self { block_cache: 64 * MIB, memtable: 96 * MIB, has_indexes: true };
}

/// Shared, because each clone of a `Surreal` is a session of its own.
struct Embedded {
    client: Arc<Surreal<Db>>,
    datastore: Arc<Datastore>,
    disk: Arc<Disk>,
}

impl Database {
    pub(crate) async fn open(
        folder: &Path,
        memory: Memory,
        unfit: CancellationToken,
    ) -> Result<Self> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::internal(format_args!("open the database in {}", folder.display()), cause)
        };
        // SurrealDB reads what follows a `?` as settings.
        let path = folder.to_str().filter(|path| !path.contains('?'));
        let path = path.ok_or_else(|| failed(&"its path must be UTF-8 and hold no `?`"))?;
        let disk = Disk::watch(folder, unfit).map_err(|e| failed(&e))?;
        // SurrealDB reads process statistics, and would otherwise keep a descriptor open for each.
        sysinfo::set_open_files_limit(0);
        let most_keys = if memory.has_indexes { TRANSACTION_KEYS } else { 0 };
        let memory = ConfigMap::empty()
            .with_key_value("transaction_max_write_keys", most_keys.to_string())
            .with_key_value("surrealkv_block_cache_capacity", memory.block_cache.to_string())
            .with_key_value("surrealkv_block_size", BLOCK.to_string())
            .with_key_value("surrealkv_max_memtable_size", memory.memtable.to_string());
        let builder = Datastore::builder().with_config(memory).without_maintenance_tasks();
        let datastore = builder
            .build_with_path(&format!("surrealkv://{path}"))
            .await
            .map_err(|e| failed(&e))?;
        datastore.check_version().await.map_err(|e| failed(&e))?;
        datastore.bootstrap().await.map_err(|e| failed(&e))?;
        datastore.start_maintenance_tasks();

        let client = Surreal::unstable_from_datastore(datastore.clone(), None)
            .await
            .map_err(|e| failed(&e))?;
        client.use_ns(NAMESPACE).use_db(RECORDS).await.map_err(|e| failed(&e))?;
        Ok(Self::of(Embedded { client: client.into(), datastore, disk }))
    }
}

impl Embedded {
    /// One attempt. A caller who has left gets no second, which could undo a later write.
    fn write(
        &self,
        block: &str,
        variables: &[(&str, Value)],
    ) -> Finishing<surrealdb::Result<Value>> {
        let (client, block) = (self.client.clone(), block.to_owned());
        let variables: Vec<(String, Value)> =
            variables.iter().map(|(name, value)| (name.to_string(), value.clone())).collect();
        Finishing::new(async move {
            let mut query = client.query(block);
            for variable in variables {
                query = query.bind(variable);
            }
            let mut answers = query.await?;
            answers.take::<Value>(0)
        })
    }
}

#[async_trait::async_trait]
impl Engine for Embedded {
    async fn query(&self, block: &str, variables: &[(&str, Value)]) -> Result<Value> {
        let answer = if may_write(block) {
            self.disk.admit()?;
            until_no_conflict(|| self.write(block, variables)).await
        } else {
            let attempt = || async { bound(self.client.query(block), variables).await?.take(0) };
            until_no_conflict(attempt).await
        };
        answer.inspect_err(|failure| self.disk.note(failure))
    }

    async fn record(&self, id: RecordId) -> Result<Option<Value>> {
        self.client.select(id).await.map_err(unusable)
    }

    async fn beside(&self, name: &str) -> Result<Database> {
        let (client, datastore) = (Surreal::clone(&self.client), self.datastore.clone());
        client.use_ns(NAMESPACE).use_db(name).await.map_err(unusable)?;
        Ok(Database::of(Self { client: client.into(), datastore, disk: self.disk.clone() }))
    }

    async fn freeze(&self) -> Result<Database> {
        Frozen::begin(Surreal::clone(&self.client)).await
    }

    async fn close(&self) -> Result<()> {
        let closed = self.datastore.shutdown().await;
        closed.map_err(|cause| Error::internal("close the database", cause))
    }
}
