use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use tenon_egress::Tape;
use tenon_types::{Grant, Result};
use tokio::sync::{OwnedRwLockReadGuard, Semaphore};

use crate::Share;
use crate::schedule::CpuShare;

pub(crate) const PROGRAMS_AT_ONCE: usize = 256;

/// Tells an operator how to add the given part to this grant, as in ``run `tenon enable …` ``.
pub type Remedy = Box<dyn Fn(&Grant) -> String + Send + Sync>;

/// All that the calls of one plugin in one workspace may touch.
pub struct Bounds {
    pub grant: Grant,
    pub(crate) config: BTreeMap<String, String>,
    pub(crate) tenant: Tenant,
    pub(crate) egress: tenon_egress::Client,
    pub(crate) remedy: Remedy,
    pub(crate) programs: Arc<Semaphore>,
}

/// What all the grants of one workspace share. Clones share it too.
#[derive(Clone, Default)]
pub struct Tenant {
    pub(crate) folder: PathBuf,
    pub(crate) cpu: CpuShare,
    pub(crate) memory: Share,
    pub(crate) storage: Option<Arc<dyn Storage>>,
    pub(crate) tape: Option<Arc<Tape>>,
}

/// A workspace's quota of files and key-value storage.
#[async_trait::async_trait]
pub trait Storage: Send + Sync {
    /// Gives `false` if it cannot tell at once that there is room.
    fn try_take(&self, bytes: u64) -> bool;

    async fn take(&self, bytes: u64) -> Result<()>;

    /// To be held while something is renamed, which could otherwise hide it from a measurement.
    async fn begin_move(&self) -> OwnedRwLockReadGuard<()>;
}

impl Tenant {
    pub fn new(folder: PathBuf, storage: Arc<dyn Storage>) -> Self {
        Self { folder, storage: Some(storage), ..Self::default() }
    }

    /// Has its guests' HTTP recorded or played back.
    #[must_use]
    pub fn with_tape(self, tape: Option<Arc<Tape>>) -> Self {
        Self { tape, ..self }
    }
}

impl Bounds {
    /// `config` is all that the guest finds: its settings, and the placeholders of its secrets.
    pub fn new(
        grant: Grant,
        config: BTreeMap<String, String>,
        tenant: Tenant,
        remedy: Remedy,
    ) -> Arc<Self> {
        let egress = tenon_egress::Client::new(grant.hosts.clone());
        let programs = Arc::new(Semaphore::new(PROGRAMS_AT_ONCE));
        Arc::new(Self { grant, config, tenant, egress, remedy, programs })
    }

    /// The same settings and workspace, under another grant.
    pub fn under(&self, grant: Grant, remedy: Remedy) -> Arc<Self> {
        Self::new(grant, self.config.clone(), self.tenant.clone(), remedy)
    }

    /// The settings alone, under the default limits.
    pub(crate) fn with_config_only(config: BTreeMap<String, String>) -> Arc<Self> {
        let remedy = Box::new(|_: &Grant| {
            "change the plugin: no grant applies while it lists its tools".into()
        });
        Self::new(Grant::default(), config, Tenant::default(), remedy)
    }
}
