//! Plugins' key-value storage. An entry's id is `[workspace, plugin, name, bucket, key]`, so all that
//! shares a prefix is one range of the table.

use std::sync::Arc;

use surrealdb::types::{Array, Bytes, RecordId, SurrealValue, Value};
use tenon_types::limits::ENTRY_OVERHEAD;
use tenon_types::{Error, Result};
use tokio::sync::Mutex;

use crate::database::{Database, Rows};

/// Entries deleted in one transaction, which must fit in memory.
const DELETE_BATCH: usize = 100;

/// The buckets of one plugin in one workspace. No method reaches beyond them.
#[derive(Clone)]
pub struct KeyValues {
    database: Database,
    owner: [String; 3],
    /// Increments take turns, since most of them would otherwise conflict and be repeated.
    counting: Arc<Mutex<()>>,
}

impl KeyValues {
    pub(crate) fn new(database: Database, owner: [String; 3]) -> Self {
        Self { database, owner, counting: Arc::default() }
    }

    pub async fn get(&self, bucket: &str, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>> {
        let ids: Vec<Value> = keys.iter().map(|key| self.id(bucket, key)).collect();
        let values: Vec<Option<Bytes>> =
            self.database.run("$ids.map(|$id| $id.value)", vec![("ids", ids.into_value())]).await?;
        Ok(values.into_iter().map(|value| value.map(|bytes| bytes.to_vec())).collect())
    }

    /// Sets each key, or deletes it where the value is `None`: all of them or none.
    pub async fn write(&self, bucket: &str, entries: Vec<(String, Option<Vec<u8>>)>) -> Result<()> {
        const WRITE: &str = "FOR $entry IN $entries {
            IF $entry[1] IS NONE { DELETE $entry[0] } ELSE { UPSERT $entry[0] SET value = $entry[1] RETURN NONE }
        }";
        let pair = |(key, value): (String, _)| vec![self.id(bucket, &key), stored(value)];
        let entries: Vec<Vec<Value>> = entries.into_iter().map(pair).collect();
        self.database.run::<Value>(WRITE, vec![("entries", entries.into_value())]).await.map(drop)
    }

    /// A counter is stored as decimal digits.
    pub async fn increment(&self, bucket: &str, key: &str, delta: u64) -> Result<u64> {
        const SWAP: &str =
            "IF $id.value = $old { UPSERT $id SET value = $new RETURN NONE; true } ELSE { false }";
        let _turn = self.counting.lock().await;
        loop {
            let old = self.get(bucket, &[key.into()]).await?.pop().flatten();
            let count = old
                .as_deref()
                .map_or(Some(0), |digits| str::from_utf8(digits).ok()?.parse::<u64>().ok());
            let count = count
                .ok_or_else(|| Error::invalid(format!("the value of `{key}` is not a counter")))?;
            let count = count
                .checked_add(delta)
                .ok_or_else(|| Error::invalid(format!("the counter `{key}` would overflow")))?;
            let new = Some(count.to_string().into_bytes());
            let variables =
                vec![("id", self.id(bucket, key)), ("old", stored(old)), ("new", stored(new))];
            if self.database.run(SWAP, variables).await? {
                return Ok(count);
            }
        }
    }

    /// From `first` on, in ascending order.
    pub async fn keys(
        &self,
        bucket: &str,
        first: &str,
        skip: u64,
        most: usize,
    ) -> Result<Vec<String>> {
        let prefix = self.owner.iter().cloned().chain([bucket.into()]).collect();
        rows(&self.database, prefix)
            .keys(first, u32::try_from(skip).unwrap_or(u32::MAX), most)
            .await
    }

    fn id(&self, bucket: &str, key: &str) -> Value {
        let parts = self.owner.iter().map(String::as_str).chain([bucket, key]);
        let parts: Vec<Value> = parts.map(|part| part.to_string().into_value()).collect();
        RecordId::new("entry", Array::from(parts)).into_value()
    }
}

pub(crate) async fn delete_all(database: &Database, prefix: Vec<String>) -> Result<()> {
    rows(database, prefix).delete_all(DELETE_BATCH).await
}

/// The bytes of all keys and values under `prefix`, with [`ENTRY_OVERHEAD`] for each entry.
pub(crate) async fn size(database: &Database, prefix: Vec<String>) -> Result<u64> {
    let size =
        format!("bytes::len(value) + bytes::len(<bytes> record::id(id)[4]) + {ENTRY_OVERHEAD}");
    rows(database, prefix).sum(&size).await
}

fn rows(database: &Database, prefix: Vec<String>) -> Rows<'_> {
    Rows { database, table: "entry", prefix }
}

fn stored(value: Option<Vec<u8>>) -> Value {
    value.map(Bytes::from).into_value()
}
