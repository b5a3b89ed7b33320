//! Counts of what the host has done since it started.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tenon_types::{Code, Outcome, Result};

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
    pub workspaces: u64,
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
        Ok(Metrics {
            calls_succeeded: self.counters.succeeded.load(Relaxed),
            calls_failed: self.counters.failed.load(Relaxed),
            calls_refused: self.counters.refused.load(Relaxed),
            calls_running: self.root_calls.used(),
            compilations: self.runtime.compilations(),
            plugins: snapshot.plugins.len() as u64,
            workspaces: snapshot.workspaces.len() as u64,
        })
    }
}
