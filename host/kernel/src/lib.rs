//! What Tenon does, apart from how it is asked. Transports translate to and from [`Kernel`].
//!
//! Every method takes the [`Principal`] that asks, and checks its rights itself. Reads come from a
//! snapshot in memory. Changes take turns: each builds the next snapshot in full, stores it, and
//! only then replaces the one in use, so a change that fails leaves no trace.

mod access;
mod admission;
mod binding;
mod call;
mod change;
mod component_tool;
mod consent;
mod enable;
mod files;
mod install;
mod metrics;
mod plugin;
mod snapshot;
mod start;
mod tokens;
mod workspaces;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use arc_swap::ArcSwap;
use tenon_runtime::Runtime;
use tenon_store::Store;
use tenon_types::limits::HostLimits;
use tenon_types::{Error, Result};
use tokio::sync::{Mutex, Semaphore, watch};

pub use access::{Action, Principal};
pub use call::{Call, ProgressSink, ToolChanges};
pub use files::{Draft, Entry, Files};
pub use install::Install;
pub use metrics::Metrics;
pub use start::{BuiltIn, Settings};
pub use tenon_runtime::{COMPILE_COMMAND, compile_standard_input};
pub use tenon_store::{DataFolder, Lock};

use crate::metrics::Counters;
use crate::snapshot::Snapshot;

pub struct Kernel {
    runtime: Arc<Runtime>,
    store: Store,
    cache: PathBuf,
    limits: HostLimits,
    one_shot: bool,
    snapshot: ArcSwap<Snapshot>,
    /// Turns true once, when the plugins have been loaded.
    ready: watch::Sender<bool>,
    changing: Arc<Mutex<()>>,
    root_calls: Semaphore,
    nested_calls: Semaphore,
    counters: Counters,
}

impl Kernel {
    pub fn limits(&self) -> &HostLimits {
        &self.limits
    }

    pub fn is_ready(&self) -> bool {
        self.snapshot.load().ready
    }

    pub async fn until_ready(&self) {
        if !self.is_ready() {
            let _ = self.ready.subscribe().wait_for(|ready| *ready).await;
        }
    }

    /// Tells clients on this machine where the host listens.
    pub fn announce(&self, url: &str) -> Result<()> {
        self.store.announce(url)
    }

    /// Lets a change in progress finish, then closes the database.
    pub async fn close(&self) -> Result<()> {
        let _turn = self.changing.lock().await;
        self.store.close().await
    }

    async fn loaded(&self) -> Arc<Snapshot> {
        self.until_ready().await;
        self.snapshot.load_full()
    }
}

fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}

fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|cause| Error::internal("get random bytes", cause))?;
    Ok(bytes)
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|panic| Error::internal("finish the work", panic))?
}
