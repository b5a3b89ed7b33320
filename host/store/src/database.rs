//! The embedded SurrealDB, and the retry that every transaction needs.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use surrealdb::Surreal;
use surrealdb::engine::local::Db;
use surrealdb::types::{QueryError, RecordId, SurrealValue, Value};
use surrealdb_cnf::ConfigMap;
use surrealdb_core::kvs::Datastore;
use tenon_types::limits::{KIB, MIB, SizeLimit};
use tenon_types::{Error, Result};

/// A read of one row loads a whole block.
const BLOCK: u64 = 16 * KIB;
/// SurrealKV logs a transaction before it finds that the memtable cannot hold it, and then cannot
/// open that log again.
const TRANSACTION: SizeLimit = SizeLimit {
    what: "all that one change stores",
    bytes: Memory::FOR_RECORDS.memtable / 8 * 7,
    flag: None,
};
/// The same for what indexes add, which only the database can count. A key takes some 350 bytes.
const TRANSACTION_KEYS: u64 = 120_000;
/// A row's node in the memtable, and the rest of its key.
const ROW_OVERHEAD: u64 = 512;
const VALUE_OVERHEAD: u64 = 16;

/// SurrealKV's own defaults take half of the machine's.
pub(crate) struct Memory {
    block_cache: u64,
    /// It can never be made smaller: a log that a crash has left has to fit in it.
    memtable: u64,
    has_indexes: bool,
}

impl Memory {
    pub(crate) const FOR_RECORDS: Self =
        Self { block_cache: 4 * MIB, memtable: 32 * MIB, has_indexes: false };
    /// SurrealDB tidies an index in transactions of its own, of up to 150,000 keys or 16 MiB of vectors.
    pub(crate) const FOR_SERVICES: Self =
        Self { block_cache: 64 * MIB, memtable: 96 * MIB, has_indexes: true };
}

#[derive(Clone)]
pub(crate) struct Database(Arc<dyn Engine>);

/// Hides SurrealDB's types. Otherwise the compiler walks all of them, for each future of any crate
/// that holds a store, to prove it `Send`.
#[async_trait::async_trait]
trait Engine: Send + Sync {
    async fn query(&self, block: &str, variables: &[(&str, Value)]) -> Result<Value>;

    async fn record(&self, id: RecordId) -> Result<Option<Value>>;

    async fn beside(&self, name: &str) -> Result<Database>;

    async fn close(&self) -> Result<()>;
}

/// Shared, because each clone of a `Surreal` is a session of its own.
struct Connection {
    client: Surreal<Db>,
    datastore: Arc<Datastore>,
}

impl Database {
    pub(crate) async fn open(folder: &Path, memory: Memory) -> Result<Self> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::internal(format_args!("open the database in {}", folder.display()), cause)
        };
        // SurrealDB reads what follows a `?` as settings.
        let path = folder.to_str().filter(|path| !path.contains('?'));
        let path = path.ok_or_else(|| failed(&"its path must be UTF-8 and hold no `?`"))?;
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
        client.use_ns("tenon").use_db("tenon").await.map_err(|e| failed(&e))?;
        Ok(Self(Arc::new(Connection { client, datastore })))
    }

    /// Runs `statements` as one transaction, and gives the value of the last.
    pub(crate) async fn run<T: SurrealValue>(
        &self,
        statements: &str,
        variables: Vec<(&str, Value)>,
    ) -> Result<T> {
        TRANSACTION.check(variables.iter().map(|(_, value)| stored_size(value)).sum())?;
        // A block is one statement, and so one transaction with one error.
        let block = format!("{{ {statements} }}");
        T::from_value(self.0.query(&block, &variables).await?).map_err(unusable)
    }

    /// In half the time that a statement would take, since nothing is parsed or planned.
    pub(crate) async fn record(&self, id: RecordId) -> Result<Option<Value>> {
        self.0.record(id).await
    }

    /// Another database of the same engine, which is made if need be.
    pub(crate) async fn beside(&self, name: &str) -> Result<Self> {
        self.0.beside(name).await
    }

    pub(crate) async fn close(&self) -> Result<()> {
        self.0.close().await
    }
}

#[async_trait::async_trait]
impl Engine for Connection {
    async fn query(&self, block: &str, variables: &[(&str, Value)]) -> Result<Value> {
        let attempt = || async {
            let query = variables.iter().fold(self.client.query(block), |query, (name, value)| {
                query.bind((name.to_string(), value.clone()))
            });
            query.await?.take::<Value>(0)
        };
        let pauses = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(1))
            .with_max_delay(Duration::from_millis(100))
            .with_max_times(30)
            .with_jitter();
        let is_conflict = |error: &surrealdb::Error| {
            matches!(error.query_details(), Some(QueryError::TransactionConflict))
        };
        attempt.retry(pauses).when(is_conflict).await.map_err(unusable)
    }

    async fn record(&self, id: RecordId) -> Result<Option<Value>> {
        self.client.select(id).await.map_err(unusable)
    }

    async fn beside(&self, name: &str) -> Result<Database> {
        let (client, datastore) = (self.client.clone(), self.datastore.clone());
        client.use_ns("tenon").use_db(name).await.map_err(unusable)?;
        Ok(Database(Arc::new(Self { client, datastore })))
    }

    async fn close(&self) -> Result<()> {
        let closed = self.datastore.shutdown().await;
        closed.map_err(|cause| Error::internal("close the database", cause))
    }
}

fn unusable(cause: surrealdb::Error) -> Error {
    Error::internal("use the database", cause)
}

/// Never too little.
fn stored_size(value: &Value) -> u64 {
    let own = match value {
        Value::String(text) => text.len() as u64,
        Value::Bytes(bytes) => bytes.len() as u64,
        Value::Array(items) => items.iter().map(stored_size).sum(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, value)| key.len() as u64 + VALUE_OVERHEAD + stored_size(value))
            .sum(),
        Value::RecordId(id) => ROW_OVERHEAD + stored_size(&id.key.clone().into_value()),
        _ => 0,
    };
    own + VALUE_OVERHEAD
}
