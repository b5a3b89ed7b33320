//! What Tenon does, apart from how it is asked. Transports translate to and from [`Kernel`].
//!
//! Every method takes the [`Principal`] that asks, and checks its rights itself. Reads come from a
//! snapshot in memory. Changes take turns: each builds the next snapshot in full, stores it, and
//! only then replaces the one in use, so a change that fails leaves no trace.

mod admission;
mod agents;
mod approvals;
mod backup;
mod binding;
mod call;
mod canary;
mod change;
mod cluster;
mod component_tool;
mod consent;
mod dependants;
mod devices;
mod difference;
mod discovery;
mod drain;
mod enable;
mod files;
mod housekeeping;
mod identity;
mod install;
mod live;
mod metrics;
mod models;
mod oauth_client;
mod patterns;
mod plan;
mod plugin;
mod policy;
mod records;
mod restore;
mod sandboxes;
mod secrets;
mod services;
mod snapshot;
mod start;
mod storage;
mod stored_file;
mod tools;
mod traces;
mod triggers;
mod trust;
mod versions;
mod workspaces;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use arc_swap::ArcSwap;
use tenon_runtime::{Pool, Runtime, blocking};
use tenon_store::Store;
use tenon_types::limits::HostLimits;
use tenon_types::{Digest, Error, Result, random};
use tokio::sync::{Mutex, Notify, Semaphore, watch};
use tokio::task::JoinSet;
use tokio_util::task::TaskTracker;

pub use agents::{Consultation, Place, Playbook, Runner, Saving, Vetted};
pub use backup::{check_backup, restore_backup};
pub use call::{Call, ProgressSink};
pub use cluster::RosterChanges;
pub use devices::{Admission, Presence, Remote, Waiting};
pub use files::{Draft, Entry, Files};
pub use housekeeping::Retention;
pub use identity::{
    Action, Consent, Errand, IssuerClient, IssuerSettings, Principal, Signature, Signed,
};
pub use install::Install;
pub use metrics::{Metrics, Occupancy};
pub use models::{Answered, Ask, EventSink, UsageQuery};
pub use plan::Applying;
pub use sandboxes::Unwanted;
pub use secrets::{KeySource, generate_master_key};
pub use services::{FinishedRun, Following, ServiceSite};
pub use start::{BuiltIn, Settings};
pub use tenon_egress::Body as HttpBody;
pub use tenon_runtime::{COMPILE_COMMAND, Effort, Schema, Workflow, compile_standard_input};
pub use tenon_sandbox::{Channel, Connection, Ending, KEEPER_COMMAND, News, keep_sandbox};
pub use tenon_store::{ClusterSettings, Contents, DataFolder, Lock, Restoration};
pub use tools::ToolChanges;
pub use triggers::{Hook, Occasion};

use crate::identity::Door;
use crate::metrics::Counters;
use crate::records::{Numbers, Recorder};
use crate::secrets::Consents;
use crate::snapshot::Snapshot;

pub struct Kernel {
    runtime: Arc<Runtime>,
    store: Arc<Store>,
    /// Absent on a single machine.
    node: Option<cluster::Node>,
    cache: PathBuf,
    private_paths: Vec<(PathBuf, &'static str)>,
    key_source: KeySource,
    tape: Option<Arc<tenon_egress::Tape>>,
    limits: HostLimits,
    trusted_keys: Option<Vec<Digest>>,
    one_shot: bool,
    snapshot: ArcSwap<Snapshot>,
    /// Turns true once, when the plugins have been loaded.
    ready: watch::Sender<bool>,
    changing: Arc<Mutex<Numbers>>,
    door: Door,
    consents: Consents,
    root_calls: Pool,
    nested_calls: Pool,
    model_streams: Pool,
    sandboxes: Arc<tenon_sandbox::Sandboxes>,
    /// Held while a dormant driver is loaded.
    waking: Mutex<()>,
    services: services::Services,
    unsaved: models::Unsaved,
    workflows: agents::Workflows,
    runner: OnceLock<Arc<dyn Runner>>,
    new_jobs: Notify,
    firings: Semaphore,
    /// What a drain waits for. It is closed once one has begun.
    work: TaskTracker,
    recorder: Recorder,
    counters: Counters,
    /// The tasks that run until the kernel closes.
    chores: Mutex<JoinSet<()>>,
    closed: tokio_util::sync::CancellationToken,
}

impl Kernel {
    pub fn limits(&self) -> &HostLimits {
        &self.limits
    }

    /// `--max-memory`, or what stands for it.
    pub fn memory_for_calls(&self) -> u64 {
        self.runtime.memory().capacity()
    }

    pub fn is_ready(&self) -> bool {
        self.snapshot.load().ready
    }

    pub async fn until_ready(&self) {
        if !self.is_ready() {
            let _ = self.ready.subscribe().wait_for(|ready| *ready).await;
        }
    }

    /// Waits until it can only go on by starting anew.
    pub async fn until_unfit(&self) {
        self.store.until_unfit().await;
    }

    /// Tells clients on this machine where the host listens.
    pub fn announce(&self, url: &str) -> Result<()> {
        if let Some(cluster) = self.cluster() {
            cluster.membership.describe(|own| own.url = Some(url.into()));
        }
        self.store.announce(url)
    }

    /// Stops firing triggers, and the other work that needs no request.
    pub async fn rest(&self) {
        self.chores.lock().await.shutdown().await;
    }

    /// Lets a change in progress finish, writes the last call records, and closes the database.
    pub async fn close(self: &Arc<Self>) -> Result<()> {
        self.rest().await;
        self.sandboxes.close().await;
        self.closed.cancel();
        let _turn = self.changing.lock().await;
        self.flush_records().await.and(self.store.close().await)
    }

    async fn loaded(&self) -> Arc<Snapshot> {
        self.until_ready().await;
        self.snapshot.load_full()
    }
}

fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}

/// Runs `work` to its end, even if whoever waits for it leaves.
async fn detached<T: Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Result<T> {
    tokio::spawn(work).await.map_err(|panic| Error::internal("finish the work", panic))?
}
