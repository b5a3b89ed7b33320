//! SurrealDB, embedded or as a server, and the retry that every transaction needs.

mod disk;
mod embedded;
mod finishing;
mod frozen;
mod range;
mod server;

use std::sync::Arc;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use surrealdb::Connection;
use surrealdb::method::Query;
use surrealdb::types::{QueryError, RecordId, SurrealValue, Value};
use tenon_types::limits::SizeLimit;
use tenon_types::{Error, Result};

pub(crate) use self::embedded::Memory;
pub(crate) use self::range::{Rows, halve_digits, start_of};

/// Also of a server whose URL names none.
const NAMESPACE: &str = "tenon";
/// The database that is no service's.
const RECORDS: &str = "tenon";
/// SurrealKV logs a transaction before it finds that the memtable cannot hold it, and then cannot
/// open that log again.
const TRANSACTION: SizeLimit = SizeLimit {
    what: "all that one change stores",
    bytes: Memory::FOR_RECORDS.memtable / 8 * 7,
    flag: None,
};
/// A row's node in the memtable, and the rest of its key.
const ROW_OVERHEAD: u64 = 512;
const VALUE_OVERHEAD: u64 = 16;
const CONNECTION_LOST: &str = "the connection to the database was lost";

#[derive(Clone)]
pub(crate) struct Database {
    engine: Arc<dyn Engine>,
    /// Statements that begin each transaction, and may refuse it.
    guard: Arc<str>,
}

/// Hides SurrealDB's types. Otherwise the compiler walks all of them, for each future of any crate
/// that holds a store, to prove it `Send`.
#[async_trait::async_trait]
trait Engine: Send + Sync {
    async fn query(&self, block: &str, variables: &[(&str, Value)]) -> Result<Value>;

    async fn record(&self, id: RecordId) -> Result<Option<Value>> {
        let row = self.query("SELECT * FROM ONLY $id", &[("id", id.into_value())]).await?;
        Ok(Some(row).filter(|row| *row != Value::None))
    }

    async fn beside(&self, name: &str) -> Result<Database>;

    async fn freeze(&self) -> Result<Database>;

    async fn close(&self) -> Result<()> {
        Ok(())
    }
}

impl Database {
    fn of(engine: impl Engine + 'static) -> Self {
        Self { engine: Arc::new(engine), guard: Arc::default() }
    }

    pub(crate) fn guarded_by(&self, guard: &str) -> Self {
        Self { engine: self.engine.clone(), guard: guard.into() }
    }

    /// Runs `statements` as one transaction, and gives the value of the last. Where a server's answer is
    /// lost, it asks again only if they write nothing.
    pub(crate) async fn run<T: SurrealValue>(
        &self,
        statements: &str,
        variables: Vec<(&str, Value)>,
    ) -> Result<T> {
        self.ask(statements, variables, || !may_write(statements)).await
    }

    /// The same for writes that may safely be made twice.
    pub(crate) async fn insist<T: SurrealValue>(
        &self,
        statements: &str,
        variables: Vec<(&str, Value)>,
    ) -> Result<T> {
        self.ask(statements, variables, || true).await
    }

    async fn ask<T: SurrealValue>(
        &self,
        statements: &str,
        variables: Vec<(&str, Value)>,
        may_be_repeated: impl Fn() -> bool,
    ) -> Result<T> {
        TRANSACTION.check(variables.iter().map(|(_, value)| stored_size(value)).sum())?;
        // A block is one statement, and so one transaction with one error.
        let block = format!("{{ {}{statements} }}", self.guard);
        loop {
            match self.engine.query(&block, &variables).await {
                Err(error) if error.message.starts_with(CONNECTION_LOST) && may_be_repeated() => {
                    tokio::time::sleep(Duration::from_millis(200)).await;
                }
                answer => return T::from_value(answer?).map_err(unusable),
            }
        }
    }

    /// Embedded, in half the time that a statement would take, since nothing is parsed or planned.
    pub(crate) async fn record(&self, id: RecordId) -> Result<Option<Value>> {
        self.engine.record(id).await
    }

    /// Another database of the same engine, which is made if need be.
    pub(crate) async fn beside(&self, name: &str) -> Result<Self> {
        self.engine.beside(name).await
    }

    /// All the databases of this engine as they are now, for reading.
    pub(crate) async fn freeze(&self) -> Result<Self> {
        self.engine.freeze().await
    }

    pub(crate) async fn tables(&self) -> Result<Vec<String>> {
        self.run("object::keys((INFO FOR DB).tables)", Vec::new()).await
    }

    pub(crate) async fn close(&self) -> Result<()> {
        self.engine.close().await
    }
}

/// A service's text within a read may pass for such a word, which is the safe way to be wrong.
fn may_write(statements: &str) -> bool {
    ["UPSERT", "UPDATE", "CREATE", "DELETE", "DEFINE", "REMOVE"]
        .iter()
        .any(|it| statements.contains(it))
}

fn bound<'a, C: Connection>(query: Query<'a, C>, variables: &[(&str, Value)]) -> Query<'a, C> {
    variables
        .iter()
        .fold(query, |query, (name, value)| query.bind((name.to_string(), value.clone())))
}

async fn until_no_conflict<T, F: Future<Output = surrealdb::Result<T>>>(
    attempt: impl FnMut() -> F,
) -> Result<T> {
    let pauses = ExponentialBuilder::new()
        .with_min_delay(Duration::from_millis(1))
        .with_max_delay(Duration::from_millis(100))
        .with_max_times(30)
        .with_jitter();
    attempt.retry(pauses).when(is_conflict).await.map_err(unusable)
}

fn is_conflict(error: &surrealdb::Error) -> bool {
    // SurrealKV also asks for this of a transaction that began just as it dropped its notes of old commits.
    // SurrealDB passes that on only in words.
    matches!(error.query_details(), Some(QueryError::TransactionConflict))
        || error.message().contains("Transaction retry required")
}

fn unusable(cause: surrealdb::Error) -> Error {
    match cause.is_connection() {
        true => Error::new(tenon_types::Code::Internal, format!("{CONNECTION_LOST}: {cause}")),
        false => Error::internal("use the database", cause),
    }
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

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    /// As SurrealDB tells of a commit that has failed for another reason than a conflict.
    pub(super) fn failed_commit(cause: &str) -> surrealdb::Error {
        let message = format!("The query was not executed due to a failed transaction. {cause}");
        surrealdb::Error::query(message, QueryError::NotExecuted)
    }

    #[tokio::test]
    async fn a_commit_is_tried_again_only_where_the_engine_asks_for_that() {
        let too_old =
            "Transaction retry required: snapshot is older than the commit oracle's GC window";
        for (cause, is_repeated) in [(too_old, true), ("WAL error", false)] {
            let mut failure = Some(failed_commit(cause));
            let attempt = || std::future::ready(failure.take().map_or(Ok(()), Err));
            assert_eq!(until_no_conflict(attempt).await.is_ok(), is_repeated, "{cause}");
        }
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn a_write_whose_caller_leaves_runs_to_its_end() {
        let folder = tempfile::tempdir().unwrap();
        let database =
            Database::open(folder.path(), Memory::FOR_RECORDS, Default::default()).await.unwrap();
        database.run::<Value>("DEFINE TABLE row", Vec::new()).await.unwrap();
        let write = database.run::<Value>("sleep(20ms); CREATE row:one", Vec::new());
        assert!(write.now_or_never().is_none());
        let stored = async {
            while database.record(RecordId::new("row", "one")).await.unwrap().is_none() {
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::time::timeout(Duration::from_secs(30), stored).await.unwrap();
    }
}
