//! A service's transaction, checked and turned into a [`Batch`].

use std::collections::BTreeSet;
use std::sync::Arc;

use tenon_types::service::{Mutation, Read};
use tenon_types::{Error, Result};

use super::batch::Batch;
use super::table::{DOCUMENT, KEY};
use super::{Depot, queue};

/// Reads, and writes, each.
const MOST_STEPS: usize = 1000;

impl Depot {
    /// Gives `false`, and writes nothing, if any of `reads` no longer holds. An event or a timer that
    /// `is_reaction` was caused by a trigger.
    pub async fn commit(
        self: &Arc<Self>,
        reads: Vec<Read>,
        writes: Vec<Mutation>,
        is_reaction: bool,
    ) -> Result<bool> {
        if reads.len().max(writes.len()) > MOST_STEPS {
            let message =
                format!("a transaction has at most {MOST_STEPS} reads, and as many writes");
            return Err(Error::invalid(message));
        }
        let depot = self.clone();
        // What follows the transaction must not depend on a caller who may leave.
        let committed =
            tokio::spawn(async move { depot.commit_whole(reads, writes, is_reaction).await });
        committed.await.map_err(|panic| Error::internal("finish the transaction", panic))?
    }

    /// Whether the documents and timers that `writes` replace or delete are as large as all that they add.
    pub async fn would_not_grow(&self, writes: &[Mutation]) -> Result<bool> {
        let (mut replaced, mut freed) = (BTreeSet::new(), 0);
        for write in writes.iter().take(MOST_STEPS) {
            let (table, key) = match write {
                Mutation::Put { collection, key, .. } | Mutation::Delete { collection, key } => {
                    (self.collection(collection)?, key.clone())
                }
                Mutation::SetTimer { name, .. } => {
                    (&self.tables[queue::TABLE.0], queue::timer_key(name))
                }
                _ => continue,
            };
            if replaced.insert((&table.name, key.clone())) {
                let stored = self.fetch(table, &[key]).await?.pop().flatten();
                freed += stored.map_or(0, |it| it.key.len() + it.value.len()) as u64;
            }
        }
        Ok(writes.iter().filter_map(Mutation::size).sum::<u64>() <= freed)
    }

    async fn commit_whole(
        self: Arc<Self>,
        reads: Vec<Read>,
        writes: Vec<Mutation>,
        is_reaction: bool,
    ) -> Result<bool> {
        let (mut batch, mut events, mut blobs) = (Batch::new()?, Vec::new(), Vec::new());
        for Read { collection, key, version } in reads {
            KEY.check(key.len() as u64)?;
            batch.rests_on(self.collection(&collection)?, &key, version);
        }
        let mut kept = Vec::new();
        for write in writes {
            match write {
                Mutation::Put { collection, key, value, vector } => {
                    KEY.check(key.len() as u64).and(DOCUMENT.check(value.len() as u64))?;
                    batch.put_text(self.collection(&collection)?, &key, value)?;
                    vector.map(|it| batch.set_vector(&collection, &key, it)).transpose()?;
                }
                Mutation::Delete { collection, key } => {
                    KEY.check(key.len() as u64)?;
                    batch.delete(self.collection(&collection)?, &key);
                    batch.set_vector(&collection, &key, Vec::new())?;
                }
                Mutation::Link(edge) => self.link(&mut batch, edge)?,
                Mutation::Unlink { label, source, target } => {
                    self.unlink(&mut batch, [&label, &source, &target])?;
                }
                Mutation::Append { series, key, points } => {
                    self.append(&mut batch, &series, &key, points)?;
                }
                Mutation::KeepBlob { name, sha256 } => {
                    kept.push(self.keep_blob(&mut batch, &name, &sha256).await?);
                    blobs.push(name);
                }
                Mutation::DeleteBlob { name } => {
                    self.delete_blob(&mut batch, &name)?;
                    blobs.push(name);
                }
                Mutation::Publish { topic, data, audience } => {
                    events.push(super::Published::draft(topic, &data, audience, is_reaction)?);
                }
                Mutation::SetTimer { name, at, data } => {
                    self.set_timer(&mut batch, name, at, &data, is_reaction)?
                }
                Mutation::CancelTimer { name } => self.cancel_timer(&mut batch, &name)?,
            }
        }
        let replaced = self.hashes_of(&blobs).await?;
        let is_applied = match events.is_empty() {
            true => self.apply(batch).await?,
            false => self.apply_publishing(batch, events).await?,
        };
        drop(kept);
        // A migration does not wait for an evicted node, and may have left this write behind.
        if let Some(cluster) = &self.depots.cluster {
            cluster.membership.check_lease().await?;
        }
        if is_applied && let Err(error) = self.drop_unused_blobs(replaced).await {
            tracing::warn!("cannot delete a blob of `{}` yet: {error}", self.record.name);
        }
        Ok(is_applied)
    }
}
