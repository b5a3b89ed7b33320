//! The writes of one transaction, and the versions that they rest on.

use std::sync::Arc;

use serde::Serialize;
use surrealdb::types::{Object, RecordId, SurrealValue, Value};
use tenon_types::limits::{ENTRY_OVERHEAD, MIB, SizeLimit};
use tenon_types::{Code, Error, Result, random};

use super::table::Table;
use super::{Depot, Open, vector_search};

const TRANSACTION: SizeLimit =
    SizeLimit { what: "the writes of one transaction", bytes: 8 * MIB, flag: None };

/// SurrealKV gives snapshot isolation, so what was read is locked. So is what is deleted, since deleting
/// what is not there writes nothing, and would conflict with nothing.
const COMMIT: &str = "
    LET $seen = $reads.map(|$id| (SELECT VALUE version FROM ONLY $id FOR UPDATE) ?? 0);
    IF $seen = $versions {
        FOR $write IN $writes {
            LET $id = $write[0];
            IF $write[1] IS NOT NONE { UPSERT $id CONTENT $write[1] RETURN NONE }
            ELSE IF (SELECT VALUE id FROM ONLY $id FOR UPDATE) { DELETE $id }
        };
        true
    } ELSE { false }";

#[derive(Clone)]
pub(super) struct Batch {
    /// Of all that it puts. Random, so that a document which is deleted and made again has another.
    pub(super) version: u64,
    pub(super) size: u64,
    pub(super) terms: usize,
    pub(super) queues: bool,
    reads: Vec<(Value, i64)>,
    writes: Vec<[Value; 2]>,
    /// A collection, a key, and its vector or none.
    vectors: Vec<(String, String, Vec<f32>)>,
}

impl Batch {
    pub(super) fn new() -> Result<Self> {
        // Within the integers that JSON carries exactly.
        let version = (u64::from_le_bytes(random()?) >> 11).max(1);
        let (reads, writes, vectors) = Default::default();
        Ok(Self { version, size: 0, terms: 0, queues: false, reads, writes, vectors })
    }

    pub(super) fn rests_on(&mut self, table: &Table, key: &str, version: u64) {
        self.reads.push((table.id(key), version as i64));
    }

    pub(super) fn put_text(&mut self, table: &Table, key: &str, json: String) -> Result<()> {
        let row = table.row(key, json, self.version)?;
        self.terms += row.terms;
        self.writes.push([table.id(key), row.columns.into_value()]);
        self.grow(row.size)
    }

    pub(super) fn put(
        &mut self,
        table: &Table,
        key: &str,
        document: &impl Serialize,
    ) -> Result<()> {
        let json =
            serde_json::to_string(document).map_err(|it| Error::internal("write JSON", it))?;
        self.put_text(table, key, json)
    }

    pub(super) fn delete(&mut self, table: &Table, key: &str) {
        self.writes.push([table.id(key), Value::None]);
    }

    /// An empty one takes away what the document has.
    pub(super) fn set_vector(
        &mut self,
        collection: &str,
        key: &str,
        vector: Vec<f32>,
    ) -> Result<()> {
        if !vector.is_empty() {
            vector_search::check(&vector)?;
            self.grow(size_of_vector(&vector))?;
        }
        self.vectors.push((collection.into(), key.into(), vector));
        Ok(())
    }

    fn grow(&mut self, bytes: u64) -> Result<()> {
        self.size += bytes;
        TRANSACTION.check(self.size)
    }

    fn variables(self, depot: &Depot, open: &Open) -> Vec<(&'static str, Value)> {
        let Self { reads, mut writes, vectors, .. } = self;
        for (collection, key, vector) in vectors {
            let table = &depot.tables[&collection];
            for length in open.dimensions_of(table) {
                let mut row = Value::None;
                if length == vector.len() {
                    let mut columns = Object::new();
                    columns.insert("size", size_of_vector(&vector) as i64);
                    columns.insert("vector", vector.clone());
                    row = columns.into_value();
                }
                writes.push([RecordId::new(table.vectors(length), &*key).into_value(), row]);
            }
        }
        let (reads, versions): (Vec<_>, Vec<_>) = reads.into_iter().unzip();
        let writes: Vec<Vec<Value>> = writes.into_iter().map(Vec::from).collect();
        vec![
            ("reads", reads.into_value()),
            ("versions", versions.into_value()),
            ("writes", writes.into_value()),
        ]
    }
}

impl Depot {
    /// Gives `false`, and writes nothing, if a document is no longer as it was read.
    pub(super) async fn apply(self: &Arc<Self>, batch: Batch) -> Result<bool> {
        if !batch.vectors.is_empty() {
            self.learn_dimensions().await?;
        }
        for (collection, _, vector) in batch.vectors.iter().filter(|(_, _, it)| !it.is_empty()) {
            self.make_room_for_vectors(&self.tables[collection], vector.len()).await?;
        }
        let (depot, open, queues) = (self.clone(), self.open().await?, batch.queues);
        let variables = batch.variables(self, &open);
        // The database goes on if the caller leaves, and so must the lock that a copy waits for.
        let applied = tokio::spawn(async move {
            let is_applied = open.database.run(COMMIT, variables).await.map_err(explain)?;
            if is_applied && queues {
                depot.announce(&depot.queued);
            }
            Ok(is_applied)
        });
        applied.await.map_err(|panic| Error::internal("finish the transaction", panic))?
    }
}

fn size_of_vector(vector: &[f32]) -> u64 {
    ENTRY_OVERHEAD + 2 * size_of_val(vector) as u64
}

/// SurrealDB tells these apart only in words.
fn explain(error: Error) -> Error {
    let said = &error.message;
    let index =
        said.split_once("index `i_").and_then(|(_, rest)| rest.split_once("` already contains"));
    if let Some((index, _)) = index {
        Error::conflict(format!(
            "another document has the same value in the unique index `{index}`"
        ))
    } else if said.contains("maximum number of key writes") {
        Error::new(
            Code::TooLarge,
            "the transaction changes too many words and index entries at once",
        )
        .hint("split it into smaller ones")
    } else {
        error
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::database::{Database, Memory};

    #[tokio::test(flavor = "multi_thread")]
    async fn of_two_transactions_that_each_delete_what_the_other_puts_one_comes_last() {
        let folder = tempfile::tempdir().unwrap();
        let database =
            Database::open(folder.path(), Memory::FOR_RECORDS, Default::default()).await.unwrap();
        database.run::<Value>("DEFINE TABLE row", Vec::new()).await.unwrap();
        // The pause makes them overlap.
        let [one, other] = [["a", "b"], ["b", "a"]].map(|[put, deleted]| {
            format!(
                "LET $reads = []; LET $versions = [];
                LET $writes = [[row:{put}, {{ version: 1 }}], [row:{deleted}, NONE]];
                {COMMIT}; sleep(100ms)"
            )
        });
        let both =
            (database.run::<Value>(&one, Vec::new()), database.run::<Value>(&other, Vec::new()));
        futures::future::try_join(both.0, both.1).await.unwrap();
        assert_eq!(database.run::<i64>("count(SELECT id FROM row)", Vec::new()).await.unwrap(), 1);
    }
}
