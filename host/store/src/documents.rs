//! What is too large or too many for memory, and so is read on demand: threads, their logs, jobs.
//!
//! A document's id is `[scope, kind, key]`, so a kind's keys are one range, and so is all that a
//! workspace has. It is stored as JSON text, which the database neither parses nor changes.

use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;
use surrealdb::types::{Array, Bytes, RecordId, RecordIdKey, SurrealValue, Value};
use tenon_types::{Error, Result};

use crate::database::{Database, Rows, halve_digits};
use crate::{Direction, Write, write};

/// The kind whose weights count toward a workspace's storage.
pub const THREADS: &str = "thread";
const PAGE: usize = 1000;
const DELETE_BATCH: usize = 200;

/// A type whose JSON is a stored format.
pub trait Document: Serialize + DeserializeOwned {
    const KIND: &'static str;
}

/// Those of one workspace, or the host's own. No method reaches beyond them.
#[derive(Clone)]
pub struct Documents {
    database: Database,
    scope: String,
}

/// All the keys that begin with `prefix`.
pub fn under(prefix: &str) -> Range<String> {
    prefix.into()..format!("{prefix}{}", char::MAX)
}

impl Documents {
    pub(crate) fn new(database: Database, scope: &str) -> Self {
        Self { database, scope: scope.into() }
    }

    pub fn put<T: Document>(&self, key: &str, document: &T) -> Result<Write> {
        let json = serde_json::to_vec(document).map_err(|it| Error::internal("write JSON", it))?;
        Ok(Write { id: self.id(T::KIND, key), document: Bytes::from(json).into_value() })
    }

    pub fn delete<T: Document>(&self, key: &str) -> Write {
        Write { id: self.id(T::KIND, key), document: Value::None }
    }

    pub async fn get<T: Document>(&self, key: &str) -> Result<Option<T>> {
        self.fetch(self.id(T::KIND, key)).await?.map(|json| parse(&json)).transpose()
    }

    /// The first few within `keys`, going in `direction`.
    pub async fn list<T: Document>(
        &self,
        keys: Range<String>,
        direction: Direction,
        most: usize,
    ) -> Result<Vec<(String, T)>> {
        let all = self.rows(Some(T::KIND));
        let rows: Vec<(String, Bytes)> =
            all.page("document", keys, direction, most, halve_digits::<String>).await?;
        rows.into_iter().map(|(key, json)| Ok((key, parse(&json)?))).collect()
    }

    /// Gives each of a kind to `visit`, however many they are.
    pub async fn each<T: Document>(&self, mut visit: impl FnMut(String, T)) -> Result<()> {
        let mut keys = under("");
        loop {
            let page = self.list(keys.clone(), Direction::Forward, PAGE).await?;
            let Some((last, _)) = page.last() else { return Ok(()) };
            keys.start = format!("{last}!");
            page.into_iter().for_each(|(key, document)| visit(key, document));
        }
    }

    /// Not in one transaction, since they may be many.
    pub async fn clear<T: Document>(&self, keys: Range<String>) -> Result<()> {
        self.rows(Some(T::KIND)).delete(keys, DELETE_BATCH).await
    }

    pub async fn clear_all(&self) -> Result<()> {
        self.rows(None).delete_all(DELETE_BATCH).await
    }

    /// Makes `fenced` and all of `writes`, if the former's document has been written this way
    /// exactly `fence` times before. Otherwise it makes none, and gives `false`. The document's `weight`
    /// is the bytes that it stands for.
    pub async fn apply_fenced(
        &self,
        fenced: Write,
        fence: u64,
        weight: u64,
        writes: Vec<Write>,
    ) -> Result<bool> {
        let statements = format!(
            "IF ($id.fence ?? 0) = $fence {{
                UPSERT $id CONTENT {{ document: $document, fence: $fence + 1, weight: $weight }} RETURN NONE;
                {}; true
            }} ELSE {{ false }}",
            write::APPLY
        );
        let variables = vec![
            ("id", fenced.id.into_value()),
            ("document", fenced.document),
            ("fence", (fence as i64).into_value()),
            ("weight", (weight as i64).into_value()),
            ("writes", write::pairs(writes)),
        ];
        self.database.run(&statements, variables).await
    }

    /// Of all the documents of this kind.
    pub(crate) async fn weight(&self, kind: &str) -> Result<u64> {
        self.rows(Some(kind)).sum("weight ?? 0").await
    }

    async fn fetch(&self, id: RecordId) -> Result<Option<Bytes>> {
        self.database.run("$id.document", vec![("id", id.into_value())]).await
    }

    fn rows(&self, kind: Option<&str>) -> Rows<'_> {
        let prefix = [&*self.scope].into_iter().chain(kind).map(String::from).collect();
        Rows { database: &self.database, table: "document", prefix }
    }

    fn id(&self, kind: &str, key: &str) -> RecordId {
        let parts = [&*self.scope, kind, key].map(|part| part.to_owned().into_value());
        RecordId::new("document", Array::from(Vec::from(parts)))
    }
}

impl Write {
    pub fn puts<T: Document>(&self) -> bool {
        let RecordIdKey::Array(parts) = &self.id.key else { return false };
        matches!((parts.get(1), &self.document), (Some(Value::String(kind)), Value::Bytes(_)) if kind == T::KIND)
    }
}

fn parse<T: Document>(json: &[u8]) -> Result<T> {
    serde_json::from_slice(json)
        .map_err(|cause| Error::internal(format_args!("read a stored {}", T::KIND), cause))
}
