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
    pub(crate) fn delete(table: &str, key: String) -> Self {
        Self { id: RecordId::new(table, key), document: Value::None }
    }

    pub(crate) fn with_document(self, document: &impl Serialize) -> Self {
        Self { document: serde_json::json!(document).into_value(), ..self }
    }
}

pub(crate) async fn apply(database: &Database, writes: Vec<Write>) -> Result<()> {
    const APPLY: &str = "FOR $write IN $writes {
        IF $write[1] IS NONE { DELETE $write[0] }
        ELSE { UPSERT $write[0] CONTENT { document: $write[1] } RETURN NONE }
    }";
    let pair = |write: Write| vec![write.id.into_value(), write.document];
    let writes: Vec<Vec<Value>> = writes.into_iter().map(pair).collect();
    database.run::<Value>(APPLY, vec![("writes", writes.into_value())]).await.map(drop)
}
