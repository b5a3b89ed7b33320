//! Counts of what the host has done since it started.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tenon_observe::metrics::{CALL_ERRORS, CALL_TIMES};
use tenon_runtime::Pool;
use tenon_types::view::CallFacts;
use tenon_types::{Code, Outcome, Result};

use crate::agents::agent_of_tool;
use crate::devices::is_peer_tool;
use crate::policy::MODELS;
use crate::sandboxes::SANDBOXES;
use crate::{Action, Kernel, Principal};

#[derive(Default)]
pub(crate) struct Counters {
    succeeded: AtomicU64,
    failed: AtomicU64,
    refused: AtomicU64,
}

pub struct Metrics {
    pub calls_succeeded: u64,
    /// The tool ran, and failed.
    pub calls_failed: u64,
    pub calls_refused: u64,
    pub calls_running: u64,
    pub compilations: u64,
    pub plugins: u64,
    /// The components whose code is in memory.
    pub loaded: u64,
    pub workspaces: u64,
    /// What all workspaces draw on, by name.
    pub pools: [(&'static str, Occupancy); 4],
    /// In bytes.
    pub guest_memory: Occupancy,
    /// Those that are taken in wasmtime's pool, by kind.
    pub guest_slots: [(&'static str, u64); 4],
    /// On the threads for long calls.
    pub guest_tasks: u64,
}

#[derive(Clone, Copy)]
pub struct Occupancy {
    pub used: u64,
    pub capacity: u64,
}

impl From<&Pool> for Occupancy {
    fn from(pool: &Pool) -> Self {
        Self { used: pool.used(), capacity: pool.capacity() }
    }
}

/// Members name agents and devices, and anyone can ask for a tool that does not exist. So only a
/// plugin's name becomes a label.
pub(crate) fn count_call(CallFacts { tool, digest, outcome, .. }: &CallFacts, time: Duration) {
    let plugin = match digest {
        _ if tool.starts_with(MODELS) => return,
        _ if tool.starts_with(SANDBOXES) => "(script)",
        None => "(none)",
        Some(_) if agent_of_tool(tool).is_some() => "(agent)",
        Some(_) if is_peer_tool(tool) => "(peer)",
        Some(_) => tool.split('_').next().unwrap_or_default(),
    };
    CALL_TIMES.with([plugin]).add(time);
    if outcome != "ok" {
        CALL_ERRORS.with([plugin, outcome]).add(1);
    }
}

impl Counters {
    pub(crate) fn count(&self, outcome: &Outcome) {
        let counter = match &outcome.result {
            Ok(_) => &self.succeeded,
            Err(error) if error.code == Code::ToolFailed => &self.failed,
            Err(_) => &self.refused,
        };
        counter.fetch_add(1, Relaxed);
    }
}

impl Kernel {
    pub fn metrics(&self, principal: &Principal) -> Result<Metrics> {
        let snapshot = self.snapshot.load();
        snapshot.authorise_host(principal, Action::ReadHostRecords)?;
        let (used, capacity) = (self.sandboxes.count() as u64, self.limits.sandboxes as u64);
        Ok(Metrics {
            calls_succeeded: self.counters.succeeded.load(Relaxed),
            calls_failed: self.counters.failed.load(Relaxed),
            calls_refused: self.counters.refused.load(Relaxed),
            calls_running: self.root_calls.used(),
            compilations: self.runtime.compilations(),
            plugins: snapshot.plugins.len() as u64,
            loaded: self.runtime.loaded(),
            workspaces: snapshot.workspaces.len() as u64,
            pools: [
                ("calls", (&self.root_calls).into()),
                ("nested_calls", (&self.nested_calls).into()),
                ("model_requests", (&self.model_streams).into()),
                ("sandboxes", Occupancy { used, capacity }),
            ],
            guest_memory: self.runtime.memory().into(),
            guest_slots: self.runtime.slots(),
            guest_tasks: self.runtime.tasks(),
        })
    }
}
