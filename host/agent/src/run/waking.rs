//! What a thread finds after a restart, or when a job wakes it.

use tenon_types::Result;
use tenon_types::agent::workflow::Event;
use tenon_types::agent::{CallStatus, Happening, Run, RunStatus};
use tenon_types::model::Tokens;

use super::Outcome;
use super::calls::CUT_OFF;
use crate::draft::Draft;
use crate::effect::Effect;
use crate::head::{Awaiting, Head, OpenCall, Stage};
use crate::log::Log;

impl Draft {
    /// None of the effects that the head tells of is running.
    pub(crate) fn recover(&mut self) -> Result<()> {
        let (run, work) = self.parts()?;
        let run = run.id;
        if matches!(work.awaiting, Awaiting::Model(_)) {
            self.emit(Happening::Reset);
            self.effects.push(Effect::Model { run });
        }
        for OpenCall { id: call, stage, .. } in self.head.open_calls().to_vec() {
            match stage {
                Stage::Running { is_idempotent: true, .. } => {
                    self.effects.push(Effect::Tool { run, call })
                }
                Stage::Running { .. } => {
                    self.resolve(&call, Outcome::new(CallStatus::Unknown, CUT_OFF))?
                }
                Stage::Parked { is_idempotent, approved } => {
                    self.start_tool(&call, is_idempotent, approved)?
                }
                Stage::Delegated { .. } => self.effects.push(Effect::SubAgent { run, call }),
                Stage::Undecided | Stage::Approval { .. } | Stage::Question => {}
            }
        }
        Ok(())
    }

    /// It acts on what is so, and not on why it was woken, so a second waking does no harm.
    pub(crate) async fn look_around(&mut self) -> Result<()> {
        if let Some(parent) = &self.head.origin.parent {
            let parent = self.place().documents.get::<Head>(&parent.thread).await?;
            if !parent.is_some_and(|parent| parent.is_waiting_for(&self.head.id)) {
                return self.cancel().await;
            }
        }
        if let Some(Awaiting::Timer(end)) = self.head.work.as_ref().map(|work| &work.awaiting)
            && end.has_passed()
        {
            self.news = Some(Event::Timer);
        }
        for OpenCall { id: call, stage, .. } in self.head.open_calls().to_vec() {
            match stage {
                Stage::Approval { id, expires_at, .. } if expires_at.has_passed() => {
                    let (call_id, approval_id) = (call.clone(), id);
                    self.emit(Happening::ApprovalDecided {
                        call_id,
                        approval_id,
                        approved: false,
                        by: None,
                    });
                    let text = "Nobody approved the call in time, so it was not run.";
                    self.resolve(&call, Outcome::new(CallStatus::Denied, text))?;
                }
                Stage::Delegated { thread, .. } => self.collect(&call, &thread).await?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Takes a sub-agent's last words as the result of `call`, once it has ended.
    async fn collect(&mut self, call: &str, thread: &str) -> Result<()> {
        let child = self.place().documents.get::<Head>(thread).await?;
        let Some(Head { run: Some(run), work: None, last_message, .. }) = child else {
            return Ok(());
        };
        let Run { status, steps, input_tokens: input, output_tokens: output, cost, error, .. } =
            run;
        self.charge(Some(Tokens { input, output, ..Tokens::default() }), cost)?;
        self.parts()?.0.steps += steps;
        let outcome = match error {
            _ if status == RunStatus::Completed => {
                let last = Log { place: self.place(), thread }.entry(last_message).await?;
                Outcome::new(CallStatus::Ok, last.message().map(|it| it.text()).unwrap_or_default())
            }
            Some(error) => {
                let cause = error.message.lines().next().unwrap_or_default();
                Outcome::failed(format!("The sub-agent did not finish: {cause}"))
            }
            None => Outcome::failed("A person cancelled the sub-agent."),
        };
        let outcome = self.fit(outcome).await;
        self.resolve(call, outcome)
    }
}
