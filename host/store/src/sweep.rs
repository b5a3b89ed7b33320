//! Deletes the blobs that nothing uses, but never while a backup is being taken.

use std::collections::HashSet;
use std::time::Duration;

use tenon_types::{Digest, Result};

use crate::blobs::PARCELS;
use crate::{Blobs, Store};

/// A blob is stored before the record that names it.
const GRACE: Duration = Duration::from_secs(60 * 60);

impl Store {
    /// For a plugin's version that has just been dropped. What this misses, a sweep finds.
    pub async fn discard(&self, digest: Digest) {
        // Another node may be installing it.
        if self.cluster.is_none()
            && matches!(self.depots.truce.holds().await, Ok(false))
            && let Err(error) = self.blobs().delete(&digest.hex()).await
        {
            tracing::warn!("{error}");
        }
    }

    /// For blobs that a backup holds, its caller has the turn of changes, so none begins meanwhile.
    pub async fn sweep(&self, blobs: &Blobs, used: &HashSet<Digest>) -> Result<()> {
        let mut unused = blobs.list().await?;
        unused.retain(|blob| {
            blob.is_older_than(GRACE) && blob.digest().is_none_or(|digest| !used.contains(&digest))
        });
        if unused.is_empty() || self.depots.truce.holds().await? {
            return Ok(());
        }
        for blob in unused {
            blobs.delete_if_older(&blob.name, GRACE).await?;
        }
        Ok(())
    }

    pub async fn sweep_parcels(&self) -> Result<()> {
        self.sweep(&self.root.within(PARCELS), &HashSet::new()).await
    }
}
