//! The spans and the metrics of runs. A run that waits holds no memory, so it has a span for each
//! stretch in which it works, all beneath the request that sent its message.

use std::sync::Arc;
use std::time::Instant;

use tenon_observe::metrics::{Counted, RUN_TIMES, RUNS, RUNS_RUNNING};
use tenon_observe::spans::{AgentRun, Operation, Thread};
use tenon_types::agent::{Happening, Run};
use tenon_types::json::variant_name;
use tracing::Span;

use crate::head::{Awaiting, Head, Stage};
use crate::log::Entry;

/// One thread's. There are several only within a draft that ends one run and begins another.
#[derive(Default)]
pub(crate) struct Stretches(Vec<Stretch>);

struct Stretch {
    run: u64,
    operation: Operation,
    began: Instant,
    _running: Counted,
}

impl Stretches {
    /// Gives the span of the head's run, and begins one if it has none.
    pub(crate) fn cover(&mut self, workspace: &str, head: &Head) -> Span {
        let Some((run, work)) = head.run.as_ref().zip(head.work.as_ref()) else {
            return Span::none();
        };
        if let Some(stretch) = self.0.iter().find(|it| it.run == run.id) {
            return stretch.operation.span();
        }
        let (thread, cause) =
            (Thread { agent: &head.origin.agent, id: &head.id }, work.sender.trace.as_deref());
        let operation = AgentRun { workspace, thread, run: run.id, cause }.begin();
        let (span, _running) = (operation.span(), RUNS_RUNNING.with([]).count());
        self.0.push(Stretch { run: run.id, operation, began: Instant::now(), _running });
        span
    }

    /// Takes note of what has been stored. Gives the span for the effects that now begin.
    pub(crate) fn follow(&mut self, workspace: &str, head: &Head, entries: &[Arc<Entry>]) -> Span {
        for entry in entries {
            let (Happening::RunEnded { run } | Happening::RunWaiting { run }) = &entry.event.what
            else {
                continue;
            };
            if run.status.has_ended() {
                RUNS.with([&variant_name(run.status)]).add(1);
            }
            self.end(run);
        }
        self.0.retain(|it| head.is_in_flight() && head.is_on_run(it.run));
        match &head.run {
            Some(run) if !is_working(head) => self.end(run),
            _ => self.cover(workspace, head),
        }
    }

    /// Gives its span, beneath which sub-agents may still begin.
    fn end(&mut self, run: &Run) -> Span {
        let Some(mut stretch) = self.0.extract_if(.., |it| it.run == run.id).next() else {
            return Span::none();
        };
        RUN_TIMES.with([]).add(stretch.began.elapsed());
        stretch.operation.has_run(run);
        stretch.operation.span()
    }
}

/// One that waits only for sub-agents is in flight, and yet leaves memory.
fn is_working(head: &Head) -> bool {
    head.work.as_ref().is_some_and(|work| matches!(work.awaiting, Awaiting::Model(_)))
        || head.open_calls().iter().any(|call| matches!(call.stage, Stage::Running { .. }))
}
