//! Fills the next generation from this one, under its own indexes.

use std::sync::Arc;

use surrealdb::types::{RecordId, SurrealValue};
use tenon_types::limits::MIB;
use tenon_types::service::Stored;
use tenon_types::text::excerpt;
use tenon_types::{Code, Error, Result};

use super::Depot;
use super::batch::Batch;
use super::read::{LARGEST_PAGE, Scan};
use super::table::Table;

/// These leave a transaction room for one more document.
const BATCH_BYTES: u64 = 4 * MIB;
const BATCH_TERMS: usize = 40_000;

impl Depot {
    /// Whoever calls it keeps new calls away from both, until [`end_migration`](Self::end_migration).
    pub async fn copy_from(self: &Arc<Self>, earlier: &Self) -> Result<()> {
        // This also waits for the transactions of calls that were cancelled.
        for depot in [earlier, self] {
            depot.state.write().await.is_migrating = true;
        }
        self.wipe().await?;
        for collection in earlier.tables.keys() {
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

    async fn copy_collection(self: &Arc<Self>, earlier: &Self, collection: &str) -> Result<()> {
        let (from, mut after) = (&earlier.tables[collection], None);
        let to = self
            .tables
            .get(collection)
            .ok_or_else(|| Error::internal("copy a collection", "it has no place"))?;
        loop {
            let scan = Scan::of(from, None, &[])?.after(after.as_deref())?;
            let page = earlier.page(from, scan, LARGEST_PAGE as usize).await?;
            let (vectors, mut batch) =
                (earlier.vectors_of(from, &page.items).await?, Batch::new()?);
            for (Stored { key, value, version }, vector) in page.items.into_iter().zip(vectors) {
                // A delivery that is under way is settled by its version.
                batch.version = version;
                let put = batch.put_text(to, &key, value);
                put.map_err(|error| error.context(format_args!("`{}`", excerpt(&key))))?;
                vector.map(|vector| batch.set_vector(collection, &key, vector)).transpose()?;
                if batch.size > BATCH_BYTES || batch.terms > BATCH_TERMS {
                    self.apply(std::mem::replace(&mut batch, Batch::new()?)).await?;
                }
            }
            self.apply(batch).await?;
            after = page.next;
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
