//! One backup is taken at a time, and no node deletes an unused blob meanwhile.

use std::sync::Arc;

use tenon_types::{Code, Error, Result};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::cluster::{Claim, Cluster};

const CLAIM: &str = "backup";

#[derive(Clone)]
pub(crate) struct Truce {
    here: Arc<Semaphore>,
    cluster: Option<Arc<Cluster>>,
}

/// The truce lasts until it is dropped.
pub struct SoleBackup {
    _here: OwnedSemaphorePermit,
    _everywhere: Option<Claim>,
}

impl Truce {
    pub(crate) fn new(cluster: Option<Arc<Cluster>>) -> Self {
        Self { here: Semaphore::new(1).into(), cluster }
    }

    pub(super) async fn call(&self) -> Result<SoleBackup> {
        let taken = || {
            Error::new(Code::Unavailable, "another backup is being taken").hint("wait for its end")
        };
        let _here = self.here.clone().try_acquire_owned().map_err(|_| taken())?;
        let _everywhere = match &self.cluster {
            Some(cluster) => Some(cluster.try_claim(CLAIM).await?.ok_or_else(taken)?),
            None => None,
        };
        Ok(SoleBackup { _here, _everywhere })
    }

    pub(crate) async fn holds(&self) -> Result<bool> {
        match &self.cluster {
            Some(cluster) => cluster.is_claimed_by_any(CLAIM).await,
            None => Ok(self.here.available_permits() == 0),
        }
    }
}
