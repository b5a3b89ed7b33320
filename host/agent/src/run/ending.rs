//! How a run ends, or comes to wait.

use serde_json::json;
use tenon_kernel::{FinishedRun, Occasion};
use tenon_types::agent::{Author, Happening, Piece, Run, RunError, RunStatus};
use tenon_types::{Result, Timestamp, json};

use super::Halt;
use crate::draft::Draft;
use crate::effect::Effect;
use crate::head::{Awaiting, Sender, Stage};

impl Draft {
    pub(crate) fn halt(&mut self, halt: Halt) -> Result<()> {
        match halt {
            Halt::Failed(error) => self.end(RunStatus::Failed, Some(error)),
            Halt::Store(error) => Err(error),
        }
    }

    /// A person has stopped it. What they had seen of the reply stays in the thread.
    pub(crate) fn cut_short(&mut self) -> Result<()> {
        let text = self.slot.feed.borrow().partial.text.clone();
        if matches!(self.parts()?.1.awaiting, Awaiting::Model(_)) && !text.trim().is_empty() {
            let message = self.message(Author::Assistant, None, vec![Piece::Text { text }]);
            self.say(message, Vec::new());
        }
        self.close_calls()
    }

    /// Messages that were queued join the conversation, and begin nothing.
    pub(crate) async fn cancel(&mut self) -> Result<()> {
        if self.head.work.is_none() {
            return Ok(());
        }
        self.cut_short()?;
        for queued in std::mem::take(&mut self.head.queue) {
            self.admit(&queued).await?;
        }
        self.end(RunStatus::Cancelled, None)
    }

    pub(crate) fn end(&mut self, status: RunStatus, error: Option<RunError>) -> Result<()> {
        // One that ends at once, or while it waits, has no span yet.
        self.state.stretches.cover(&self.slot.place.name, &self.head);
        self.close_calls()?;
        let (run, work) = self.parts()?;
        (run.status, run.error) = (status, error);
        let (run, sender) = (run.clone(), work.sender.clone());
        (self.head.work, self.news, self.ends_effects) = (None, None, true);
        self.effects.retain(|effect| matches!(effect, Effect::Title { .. }));
        self.emit(Happening::RunEnded { run: run.clone() });
        if let Some(parent) = self.head.origin.parent.clone() {
            return self.nudge(&parent.thread);
        }
        self.announce(&run, &sender)?;
        self.report(&run, &sender)?;
        if status == RunStatus::Completed && std::mem::take(&mut self.head.wants_title) {
            self.effects.push(Effect::Title { sender, stand_in: self.head.title.clone() });
        }
        Ok(())
    }

    pub(super) fn note_status(&mut self) -> Result<()> {
        let status = if self.head.is_in_flight() { RunStatus::Running } else { RunStatus::Waiting };
        let has_new_wait = self.has_new_wait();
        let Ok((run, work)) = self.parts() else { return Ok(()) };
        let was = std::mem::replace(&mut run.status, status);
        if status == RunStatus::Waiting && (was != status || has_new_wait) {
            let (run, sender) = (run.clone(), work.sender.clone());
            self.head.is_fleeting = false;
            self.emit(Happening::RunWaiting { run: run.clone() });
            self.announce(&run, &sender)?;
        }
        Ok(())
    }

    /// To the services that may read it. A job does that, since they may have to be waited for.
    fn report(&mut self, run: &Run, Sender { mandate, owner, .. }: &Sender) -> Result<()> {
        let playbook =
            self.state.playbook.clone().or(self.place().playbook(&self.head.origin.agent).ok());
        let Some((playbook, person)) = playbook.zip(self.kernel().resume(mandate).ok()) else {
            return Ok(());
        };
        let services = self.place().services_reviewing(&person, &playbook);
        if !services.is_empty() {
            let finished = FinishedRun {
                thread: self.head.id.clone(),
                events: [run.id, self.head.last_event],
                ended_at: Timestamp::now(),
                person: owner.clone(),
                services,
                is_reaction: mandate.is_reaction,
            };
            self.writes.push(self.kernel().report_run(&self.place().id, finished)?);
            self.has_jobs = true;
        }
        Ok(())
    }

    fn announce(&mut self, run: &Run, sender: &Sender) -> Result<()> {
        let approvals = self.head.open_calls().iter().filter_map(|call| match &call.stage {
            Stage::Approval { id, .. } => Some(id),
            _ => None,
        });
        let data = json!({
            "thread": self.head.id,
            "agent": self.head.origin.agent,
            "run": run.id,
            "by": run.by,
            "error": run.error.as_ref().map(|error| &error.code),
            "approvals": Vec::from_iter(approvals),
        });
        let name = format!("run.{}", json::variant_name(run.status));
        let occasion = Occasion { name: &name, data, is_reaction: sender.mandate.is_reaction };
        let firings = self.kernel().announce_in(&self.place().id, &occasion)?;
        self.has_jobs |= !firings.is_empty();
        self.writes.extend(firings);
        Ok(())
    }
}
