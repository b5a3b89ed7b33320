//! The steps of a transaction.

use serde::Serialize;
use surrealdb::types::{RecordId, SurrealValue, Value};
use tenon_types::Result;

use crate::database::Database;

#[derive(Clone)]
pub struct Write {
    pub(crate) id: RecordId,
    /// `Value::None` deletes.
    pub(crate) document: Value,
}

impl Write {
    /// In bytes, where it puts a [`Document`](crate::Document).
    pub fn size(&self) -> u64 {
        if let Value::Bytes(bytes) = &self.document { bytes.len() as u64 } else { 0 }
    }

    pub(crate) fn delete(table: &str, key: String) -> Self {
        Self { id: RecordId::new(table, key), document: Value::None }
    }

    pub(crate) fn with_document(self, document: &impl Serialize) -> Self {
        Self { document: serde_json::json!(document).into_value(), ..self }
    }
}

/// Makes the `$writes` that [`pairs`] gives.
pub(crate) const APPLY: &str = "FOR $write IN $writes {
    IF $write[1] IS NONE { DELETE $write[0] }
    ELSE { UPSERT $write[0] CONTENT { document: $write[1] } RETURN NONE }
}";

pub(crate) fn pairs(writes: Vec<Write>) -> Value {
    let pair = |write: Write| vec![write.id.into_value(), write.document];
    writes.into_iter().map(pair).collect::<Vec<_>>().into_value()
}

pub(crate) async fn apply(database: &Database, writes: Vec<Write>) -> Result<()> {
    database.run::<Value>(APPLY, vec![("writes", pairs(writes))]).await.map(drop)
}

pub(crate) async fn apply_own(database: &Database, writes: Vec<Write>) -> Result<()> {
    database.insist::<Value>(APPLY, vec![("writes", pairs(writes))]).await.map(drop)
}
