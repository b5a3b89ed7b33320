//! Deletes the blobs that nothing uses, but never while a backup is being taken.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use tenon_types::{Digest, Result};

use crate::blobs::PARCELS;
use crate::{Blobs, Store};

/// A blob is stored before the record that names it.
const GRACE: Duration = Duration::from_secs(60 * 60);

/// Whoever holds a clone keeps all blobs in place.
#[derive(Clone, Default)]
pub(crate) struct Truce(Arc<()>);

impl Truce {
    pub(crate) fn holds(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl Store {
    /// For a plugin's version that has just been dropped. What this misses, a sweep finds.
    pub async fn discard(&self, digest: Digest) {
        // Another node may be installing it.
        if self.cluster.is_none()
            && !self.depots.truce.holds()
            && let Err(error) = self.blobs().delete(&digest.hex()).await
        {
            tracing::warn!("{error}");
        }
    }

    pub async fn sweep(&self, blobs: &Blobs, used: &HashSet<Digest>) -> Result<()> {
        for blob in blobs.list().await? {
            let is_used = blob.digest().is_some_and(|digest| used.contains(&digest));
            if !is_used && blob.is_older_than(GRACE) && !self.depots.truce.holds() {
                blobs.delete_if_older(&blob.name, GRACE).await?;
            }
        }
        Ok(())
    }

    pub async fn sweep_parcels(&self) -> Result<()> {
        self.sweep(&self.root.within(PARCELS), &HashSet::new()).await
    }
}
