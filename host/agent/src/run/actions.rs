//! What a workflow has decided.

use std::time::Duration;

use tenon_types::Timestamp;
use tenon_types::agent::workflow::{Action, Request};
use tenon_types::agent::{CallStatus, Happening, RunStatus};
use tenon_types::text::{excerpt, size};

use super::{DEEPEST, Halt, Outcome, failure, misstep};
use crate::draft::Draft;
use crate::effect::Effect;
use crate::head::{Allowance, Awaiting, Stage};
use crate::thread::LARGEST_THREAD;
use crate::{context, new_id};

const LONGEST_SLEEP: Duration = Duration::from_secs(366 * 24 * 60 * 60);

impl Draft {
    pub(super) async fn act(&mut self, actions: Vec<Action>) -> Result<(), Halt> {
        let (notes, mut actions): (Vec<_>, Vec<_>) =
            actions.into_iter().partition(|it| matches!(it, Action::Show { .. }));
        for note in notes {
            if let Action::Show { kind, data } = note {
                let data =
                    data.parse().map_err(|it| misstep(format_args!("a note is not JSON: {it}")))?;
                self.emit(Happening::Note { kind, data });
            }
        }
        if actions.len() > 1 || actions.iter().any(|action| action.call().is_some()) {
            return self.act_on_calls(actions).await;
        }
        match actions.pop() {
            Some(Action::AskModel(request)) => self.ask_model(request).await,
            Some(Action::Sleep { millis }) if Duration::from_millis(millis) <= LONGEST_SLEEP => {
                self.check_allowance()?;
                let (run, work) = self.parts()?;
                run.steps += 1;
                work.awaiting = Awaiting::Timer(Timestamp::now() + Duration::from_millis(millis));
                Ok(())
            }
            Some(Action::Sleep { .. }) => Err(misstep("it may sleep for a year at most")),
            Some(Action::Complete) => Ok(self.end(RunStatus::Completed, None)?),
            Some(Action::Fail(message)) => Err(misstep(message)),
            _ => Err(misstep("its step gave nothing to do")),
        }
    }

    async fn ask_model(&mut self, request: Request) -> Result<(), Halt> {
        if let Some(tool) = request.tools.iter().find(|tool| !context::is_free_name(&tool.name)) {
            return Err(misstep(format_args!(
                "a tool of its own cannot be named `{}`",
                excerpt(&tool.name)
            )));
        }
        self.check_allowance()?;
        self.close_calls()?;
        let owner = self.parts()?.1.sender.owner.clone();
        self.admit_steering(&owner).await?;
        let (run, work) = self.parts()?;
        let effect = Effect::Model { run: run.id };
        work.awaiting = Awaiting::Model(request);
        self.effects.push(effect);
        Ok(())
    }

    /// Gives what is left.
    pub(crate) fn check_allowance(&mut self) -> Result<Allowance, Halt> {
        if self.head.bytes > LARGEST_THREAD {
            return Err(failure(
                "too_large",
                format!("the thread has reached {}", size(LARGEST_THREAD)),
                false,
            ));
        }
        let (agent, flag) = (self.head.origin.agent.clone(), self.place().name.flag());
        let (run, work) = self.parts()?;
        let Allowance { steps, cost } = work.allowance;
        let stop = |code, limit: String, raise: &str| {
            let hint =
                format!("send a message to go on, or run `tenon agent edit {agent} {raise}{flag}`");
            Err(failure(
                code,
                format!("the run has reached its limit of {limit}\nhint: {hint}"),
                false,
            ))
        };
        match cost {
            _ if run.steps >= steps => {
                stop("step_limit", format!("{steps} steps"), "--max-steps N")
            }
            Some(cost) if run.cost >= cost => {
                stop("cost_limit", format!("{cost} in cost"), "--max-cost AMOUNT")
            }
            _ => Ok(Allowance {
                steps: steps - run.steps,
                cost: cost.map(|cost| cost.less(run.cost)),
            }),
        }
    }

    async fn act_on_calls(&mut self, actions: Vec<Action>) -> Result<(), Halt> {
        let mut awaited: Vec<(String, Option<CallStatus>)> = Vec::new();
        for action in &actions {
            let call =
                action.call().ok_or_else(|| misstep("only actions on calls can share a step"))?;
            let is_open = self.head.open_calls().iter().any(|open| open.id == call);
            if !is_open || awaited.iter().any(|(id, _)| id == call) {
                return Err(misstep(format_args!("the call `{}` is not open", excerpt(call))));
            }
            awaited.push((call.into(), None));
        }
        self.parts()?.1.awaiting = Awaiting::Calls(awaited);
        let delegations = actions.iter().filter(|it| matches!(it, Action::Delegate { .. })).count();
        for action in actions {
            match action {
                Action::CallTool { call } => self.call_tool(&call, None).await?,
                Action::Answer { call, text, is_error } => {
                    let status = if is_error { CallStatus::Failed } else { CallStatus::Ok };
                    let outcome = self.fit(Outcome::new(status, text)).await;
                    self.resolve(&call, outcome)?;
                }
                Action::Delegate { call, task } => {
                    self.delegate(&call, task, delegations as u32)?
                }
                Action::AskPerson { call, .. } if self.head.origin.parent.is_some() => {
                    self.resolve(&call, Outcome::failed("A sub-agent has nobody to ask."))?;
                }
                Action::AskPerson { call, text, choices } => {
                    self.set_stage(&call, Stage::Question)?;
                    self.emit(Happening::Question { call_id: call, text, choices });
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The sub-agents of one step and their parent get equal shares of what the run has left.
    fn delegate(&mut self, call: &str, task: String, siblings: u32) -> Result<(), Halt> {
        let Allowance { steps, cost } = self.check_allowance()?;
        let shares = siblings + 1;
        let allowance = Allowance { steps: steps / shares, cost: cost.map(|it| it.share(shares)) };
        let (run, depth) = self.parts().map(|(run, work)| (run.id, work.sender.depth))?;
        let refusal = if depth >= DEEPEST {
            "Sub-agents cannot nest any deeper. Do it yourself."
        } else if allowance.steps == 0 {
            "Too few steps are left for so many sub-agents."
        } else if task.trim().is_empty() {
            "The task is empty."
        } else {
            let thread = new_id()?;
            self.emit(Happening::SubAgent {
                call_id: call.into(),
                thread: thread.clone(),
                task: task.clone(),
            });
            self.effects.push(Effect::SubAgent { run, call: call.into() });
            return Ok(self.set_stage(call, Stage::Delegated { thread, task, allowance })?);
        };
        Ok(self.resolve(call, Outcome::failed(refusal))?)
    }
}
