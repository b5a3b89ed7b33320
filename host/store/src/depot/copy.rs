//! Reads all of a depot and fills another, under its own indexes: the next generation, or a restored one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use surrealdb::types::{RecordId, SurrealValue};
use tenon_types::limits::MIB;
use tenon_types::service::{Page, Stored};
use tenon_types::text::excerpt;
use tenon_types::{Code, Error, Result};

use super::Depot;
use super::batch::Batch;
use super::read::{LARGEST_PAGE, Scan};
use super::table::Table;

/// These leave a transaction room for one more document.
const BATCH_BYTES: u64 = 4 * MIB;
const BATCH_TERMS: usize = 40_000;

/// A document with all that it has. This is the format of backups.
#[derive(Serialize, Deserialize)]
pub(crate) struct Exported {
    key: String,
    json: String,
    /// A delivery that is under way is settled by its version.
    version: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    vector: Option<Vec<f32>>,
}

impl Depot {
    /// Whoever calls it keeps new calls away from both, until [`end_migration`](Self::end_migration).
    pub async fn copy_from(self: &Arc<Self>, earlier: &Self) -> Result<()> {
        // This also waits for the transactions of calls that were cancelled.
        for depot in [earlier, self] {
            depot.state.write().await.is_migrating = true;
        }
        self.wipe().await?;
        earlier.learn_dimensions().await?;
        for collection in earlier.collections() {
            let copied = self.copy_collection(earlier, collection).await;
            copied.map_err(|error| match error.code {
                Code::Internal => error,
                _ => error
                    .context(format_args!(
                        "the documents in `{collection}` do not fit its new indexes"
                    ))
                    .hint("mend them in a version of its own, and add the index in the next"),
            })?;
        }
        Ok(())
    }

    pub async fn end_migration(&self) {
        self.state.write().await.is_migrating = false;
    }

    /// With the host's own.
    pub(crate) fn collections(&self) -> impl Iterator<Item = &String> {
        self.tables.keys()
    }

    pub(crate) async fn export(
        &self,
        collection: &str,
        after: Option<&str>,
    ) -> Result<Page<Exported>> {
        let table = &self.tables[collection];
        let scan = Scan::of(table, None, &[])?.after(after)?;
        let Page { items, next } = self.page(table, scan, LARGEST_PAGE as usize).await?;
        let vectors = self.vectors_of(table, &items).await?;
        let export = |(Stored { key, value, version }, vector)| Exported {
            key,
            json: value,
            version,
            vector,
        };
        Ok(Page { items: items.into_iter().zip(vectors).map(export).collect(), next })
    }

    pub(crate) async fn import(
        self: &Arc<Self>,
        collection: &str,
        items: Vec<Exported>,
    ) -> Result<()> {
        let table = self.tables.get(collection);
        let table = table.ok_or_else(|| Error::internal("copy a collection", "it has no place"))?;
        let mut batch = Batch::new()?;
        for Exported { key, json, version, vector } in items {
            batch.version = version;
            let put = batch.put_text(table, &key, json);
            put.map_err(|error| error.context(format_args!("`{}`", excerpt(&key))))?;
            vector.map(|vector| batch.set_vector(collection, &key, vector)).transpose()?;
            if batch.size > BATCH_BYTES || batch.terms > BATCH_TERMS {
                self.apply(std::mem::replace(&mut batch, Batch::new()?)).await?;
            }
        }
        self.apply(batch).await.map(drop)
    }

    async fn copy_collection(self: &Arc<Self>, earlier: &Self, collection: &str) -> Result<()> {
        let mut after = None;
        loop {
            let Page { items, next } = earlier.export(collection, after.as_deref()).await?;
            self.import(collection, items).await?;
            after = next;
            if after.is_none() {
                return Ok(());
            }
        }
    }

    async fn vectors_of(
        &self,
        table: &Table,
        documents: &[Stored],
    ) -> Result<Vec<Option<Vec<f32>>>> {
        let (open, mut found) = (self.open().await?, vec![None; documents.len()]);
        for name in open.vector_tables(table) {
            let ids: Vec<_> = documents.iter().map(|it| RecordId::new(&*name, &*it.key)).collect();
            let vectors: Vec<Option<Vec<f32>>> = open
                .database
                .run("$ids.map(|$id| $id.vector)", vec![("ids", ids.into_value())])
                .await?;
            found =
                found.into_iter().zip(vectors).map(|(known, vector)| known.or(vector)).collect();
        }
        Ok(found)
    }
}
