//! The code of workflows, by digest. A run keeps the version that it began with for as long as it
//! lasts, which can be longer than the plugin keeps that version.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use tenon_runtime::{Effort, MissingImports, Workflow};
use tenon_types::agent::Agent;
use tenon_types::{Digest, Error, PluginName, Result};
use tokio::sync::OnceCell;

use crate::Kernel;
use crate::snapshot::Snapshot;
use crate::stored_file::{package_in, source_in};

const MOST_LOADED: usize = 64;

pub(crate) struct Workflows {
    /// For an agent that names none.
    usual: Option<PluginName>,
    loaded: Mutex<HashMap<Digest, Arc<OnceCell<Workflow>>>>,
}

impl Workflows {
    pub(crate) fn new(usual: Option<PluginName>) -> Self {
        Self { usual, loaded: Mutex::default() }
    }

    /// Loading one again is what keeps its blob.
    pub(crate) fn unload_all_but(&self, kept: &HashSet<Digest>) {
        self.loaded.lock().retain(|digest, _| kept.contains(digest));
    }
}

impl Kernel {
    /// The present version of an agent's workflow.
    pub fn workflow_of(&self, agent: &Agent) -> Result<Digest> {
        self.workflow_in(&self.snapshot.load(), agent)
    }

    pub(super) fn workflow_in(&self, snapshot: &Snapshot, agent: &Agent) -> Result<Digest> {
        let name = agent.workflow.as_ref().or(self.workflows.usual.as_ref());
        let name = name.ok_or_else(|| Error::invalid("the agent names no workflow"))?;
        Ok(snapshot.plugin(name)?.record.current)
    }

    pub async fn workflow(&self, digest: Digest) -> Result<Workflow> {
        let cell = {
            let mut loaded = self.workflows.loaded.lock();
            if loaded.len() >= MOST_LOADED && !loaded.contains_key(&digest) {
                loaded.clear();
            }
            loaded.entry(digest).or_default().clone()
        };
        cell.get_or_try_init(|| Box::pin(self.load_workflow(digest))).await.cloned()
    }

    async fn load_workflow(&self, digest: Digest) -> Result<Workflow> {
        let kept = self.store.workflow_blobs();
        let (package, is_kept) = match package_in(&kept, digest).await {
            Ok(package) => (package, true),
            Err(_) => (package_in(&self.store.blobs(), digest).await?, false),
        };
        self.check_trusted(digest, package.signer())?;
        let source = source_in(kept.clone(), digest);
        let component =
            self.runtime.load(&package, source, MissingImports::Allow, Effort::Full).await?;
        let workflow = component.workflow().ok_or_else(no_workflow)?.clone();
        if !is_kept {
            kept.put(digest, package.bytes).await?;
        }
        Ok(workflow)
    }
}

pub(super) fn no_workflow() -> Error {
    Error::invalid("the plugin is not a workflow").hint("it has to export `tenon:workflow`")
}
