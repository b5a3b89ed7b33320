//! The record of one call, while it runs.

use std::sync::Arc;
use std::time::Instant;

use tenon_runtime::{Footprint, Traces};
use tenon_types::text::{excerpt, truncate};
use tenon_types::view::{CallFacts, Remedy};
use tenon_types::{Grant, LogLine, Outcome};

use crate::call::Nesting;
use crate::canary::Drawn;
use crate::live::Live;
use crate::metrics::count_call;
use crate::secrets::CallSecrets;
use crate::snapshot::Workspace;
use crate::{Kernel, Principal};

const LONGEST_ERROR: usize = 1024;
const LOG_BYTES: usize = 8 * 1024;

/// Dropping it makes the record, so a call that is cancelled has one too.
pub(crate) struct Underway<'a> {
    pub(crate) facts: CallFacts,
    pub(crate) footprint: Arc<Footprint>,
    pub(crate) secrets: Option<Arc<CallSecrets>>,
    pub(crate) drawn: Option<Drawn>,
    kernel: &'a Kernel,
    live: Arc<Live>,
    began: Instant,
}

impl<'a> Underway<'a> {
    pub(crate) fn new(
        kernel: &'a Kernel,
        workspace: &Workspace,
        principal: &Principal,
        tool: &str,
        nesting: Option<&Nesting>,
    ) -> Self {
        let facts = CallFacts {
            actor: principal.actor().clone(),
            tool: excerpt(tool).into(),
            via: nesting.map(|nesting| nesting.parent.to_string()),
            ..CallFacts::default()
        };
        let (live, footprint) = (workspace.live.clone(), Arc::default());
        Self { facts, footprint, secrets: None, drawn: None, kernel, live, began: Instant::now() }
    }

    pub(crate) fn end(&mut self, Outcome { result, logs }: &Outcome) {
        self.end_as(result.as_ref().err().map(|error| (error.outcome(), &*error.message)));
        self.keep_logs(logs);
    }

    /// A failure is its code and its message.
    pub(crate) fn end_as(&mut self, failure: Option<(String, impl AsRef<str>)>) {
        self.facts.error =
            failure.as_ref().map(|(_, it)| truncate(it.as_ref(), LONGEST_ERROR).into());
        self.facts.outcome = failure.map_or_else(|| "ok".into(), |(code, _)| code);
    }

    pub(crate) fn keep_logs(&mut self, logs: &[LogLine]) {
        let mut bytes = 0;
        let fits = |line: &&LogLine| {
            let is_newest = bytes == 0;
            bytes += line.message.len() + size_of::<LogLine>();
            is_newest || bytes <= LOG_BYTES
        };
        self.facts.logs = logs[logs.len() - logs.iter().rev().take_while(fits).count()..].into();
    }
}

impl Drop for Underway<'_> {
    fn drop(&mut self) {
        let Traces { peak_memory, hosts, denials, mut lacked } = self.footprint.take();
        let mut facts =
            CallFacts { peak_memory, hosts, denials, ..std::mem::take(&mut self.facts) };
        if facts.outcome.is_empty() {
            facts.outcome = "cancelled".into();
        }
        if let Some(scrubber) = self.secrets.as_ref().map(|secrets| secrets.scrubber()) {
            let texts = facts.hosts.iter_mut().chain(&mut facts.denials).chain(&mut facts.error);
            texts.for_each(|text| scrubber.text(text));
            lacked.retain(|grant| {
                let mut words = grant.summary();
                scrubber.text(&mut words);
                words == grant.summary()
            });
        }
        facts.remedies = remedies(&facts.tool, lacked);
        let time = self.began.elapsed();
        count_call(&facts, time);
        self.kernel.recorder.record(&self.live, facts, time);
    }
}

/// A tool's name begins with its plugin's. A model's does not, and gets none.
fn remedies(tool: &str, lacked: Vec<Grant>) -> Vec<Remedy> {
    let remedy = |grant| Some(Remedy { plugin: tool.split_once('_')?.0.parse().ok()?, grant });
    lacked.into_iter().filter_map(remedy).collect()
}
