//! The course of a run. Each function here only changes a [`Draft`].

mod actions;
mod calls;
mod ending;
mod reply;
mod waking;

use std::sync::Arc;
use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use tenon_kernel::{Action, Consent, Errand, Playbook, Principal};
use tenon_types::agent::workflow::{Decision, Event};
use tenon_types::agent::{BUILDER, Happening, Run, RunError, RunStatus, ThreadMessage};
use tenon_types::model::Money;
use tenon_types::{Code, Error, Result, Timestamp};

pub(crate) use self::calls::Outcome;
use crate::cluster::is_contended;
use crate::draft::Draft;
use crate::head::{Allowance, Awaiting, Queued, Sender, Work};
use crate::{builder, projects};

/// Of sub-agents, and agents that are called as tools.
pub(crate) const DEEPEST: u32 = 4;
/// For a host that has no room for a step, or for a model's request.
pub(crate) const PATIENCE: Duration = Duration::from_secs(300);

/// Why a run cannot go on.
pub(crate) enum Halt {
    Failed(RunError),
    /// Nothing is stored, and the thread starts over from what is.
    Store(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        match error.code {
            Code::Internal => Self::Store(error),
            _ if is_contended(&error) => Self::Store(error),
            code => failure(&code.name(), error.with_hint(), code == Code::Unavailable),
        }
    }
}

pub(crate) fn failure(code: &str, message: String, retryable: bool) -> Halt {
    Halt::Failed(RunError { code: code.into(), message, retryable })
}

fn misstep(fault: impl std::fmt::Display) -> Halt {
    failure("workflow_failed", format!("the workflow failed: {fault}"), false)
}

/// Repeats `attempt` while the host or the workspace has no room for it.
pub(crate) async fn patiently<T, E, F: Future<Output = Result<T, E>>>(
    mut attempt: impl FnMut() -> F,
    wait_after: impl Fn(&E) -> Option<u32>,
) -> Result<T, E> {
    let end = Timestamp::now() + PATIENCE;
    loop {
        let outcome = attempt().await;
        match outcome.as_ref().err().and_then(&wait_after).filter(|_| !end.has_passed()) {
            Some(seconds) => tokio::time::sleep(Duration::from_secs(seconds.into())).await,
            None => return outcome,
        }
    }
}

pub(crate) fn wait_if_busy(error: &Error) -> Option<u32> {
    matches!(error.code, Code::Unavailable | Code::TooManyCalls)
        .then(|| error.retry_after.unwrap_or(1))
}

impl Draft {
    pub(crate) fn parts(&mut self) -> Result<(&mut Run, &mut Work)> {
        let parts = self.head.run.as_mut().zip(self.head.work.as_mut());
        parts.ok_or_else(|| Error::conflict("no run is under way"))
    }

    /// The version that a run which began now would have.
    pub(crate) async fn next_playbook(&self) -> Result<Arc<Playbook>> {
        let origin = &self.head.origin;
        match &origin.parent {
            _ if *origin.agent == *BUILDER => builder::playbook(self.place(), origin.model.clone()),
            Some(it) => {
                self.place().playbook_at(&origin.agent, &it.agent_id, it.agent_version).await
            }
            None => self.place().playbook(&origin.agent),
        }
    }

    /// The version that the present run began with.
    pub(crate) async fn playbook(&mut self) -> Result<Arc<Playbook>> {
        let (known, agent) = (self.state.playbook.clone(), self.head.origin.agent.clone());
        let (version, id) =
            self.parts().map(|(run, work)| (run.agent_version, work.agent_id.clone()))?;
        let playbook = match known {
            _ if *agent == *BUILDER => self.next_playbook().await?,
            Some(known)
                if (&known.id, known.version) == (&id, version)
                    && self.place().playbook(&agent).is_ok() =>
            {
                known
            }
            _ => self.place().playbook_at(&agent, &id, version).await?,
        };
        Ok(self.state.playbook.insert(playbook).clone())
    }

    /// The run's person, if they still may run it, and the same on the run's errand.
    pub(crate) async fn principals(&mut self, consent: Consent) -> Result<[Principal; 2]> {
        let model = self.playbook().await?.definition.model.clone();
        let Sender { mandate, depth, .. } = self.parts()?.1.sender.clone();
        let (workspace, project) = (self.place().id.clone(), self.head.project.as_str().into());
        let person = self.kernel().resume(&mandate)?;
        self.place().allows(&person, Action::Chat)?;
        projects::open(self.place(), &person, &self.head.project).await?;
        let (thread, agent) = (self.slot.id.as_str().into(), self.head.origin.agent.clone());
        let on_errand =
            person.on(Errand { workspace, project, thread, agent, model, depth, consent });
        Ok([person, on_errand])
    }

    pub(crate) async fn begin_run(&mut self, sender: Sender) -> Result<()> {
        let (playbook, parent) = (self.next_playbook().await, self.head.origin.parent.clone());
        let agent = playbook.as_ref().ok();
        let workflow =
            playbook.clone().and_then(|it| match parent.as_ref().and_then(|it| it.workflow) {
                Some(pinned) => Ok(pinned),
                None => self.kernel().workflow_of(&it.definition),
            });
        let run = Run {
            id: self.head.last_event + 1,
            status: RunStatus::Running,
            by: sender.mandate.actor.who.to_string(),
            agent_version: agent.map_or(0, |it| it.version),
            workflow: workflow.as_ref().ok().copied(),
            steps: 0,
            input_tokens: 0,
            output_tokens: 0,
            cost: Money::ZERO,
            error: None,
        };
        let own = Allowance {
            steps: agent.map_or(0, |it| it.definition.step_limit()),
            cost: agent.and_then(|it| it.definition.max_cost),
        };
        let config = agent.iter().flat_map(|it| it.definition.config.clone()).collect();
        self.news =
            Some(Event::Start { message: self.head.last_message, depth: sender.depth, config });
        self.head.work = Some(Work {
            sender,
            agent_id: agent.map(|it| it.id.clone()).unwrap_or_default(),
            allowance: parent.map_or(own, |parent| parent.allowance),
            state: String::new(),
            awaiting: Awaiting::Calls(Vec::new()),
            open: Vec::new(),
            briefing: None,
        });
        self.head.run = Some(run.clone());
        self.emit(Happening::RunStarted { run });
        self.state.playbook = playbook.ok();
        workflow.map(drop).or_else(|error| self.halt(error.into()))
    }

    /// Goes on until the thread is idle, or its run needs something from outside.
    pub(crate) async fn settle(&mut self) -> Result<()> {
        loop {
            if let Some(event) = self.news.take().or_else(|| self.finished_calls()) {
                self.step(event).await.or_else(|halt| self.halt(halt))?;
            } else if self.head.work.is_none() && !self.head.queue.is_empty() {
                let next = self.head.queue.remove(0);
                self.admit(&next).await?;
                self.begin_run(next.sender).await?;
            } else {
                return self.note_status();
            }
        }
    }

    async fn step(&mut self, event: Event) -> Result<(), Halt> {
        let kernel = self.kernel().clone();
        let (run, work) = self.parts()?;
        let digest = run.workflow.ok_or_else(|| misstep("the run has none"))?;
        let state = BASE64_STANDARD.decode(&work.state).map_err(misstep)?;
        let workflow = kernel.workflow(digest).await.map_err(|it| misstep(it.with_hint()))?;
        let decided = patiently(|| workflow.step(state.clone(), event.clone()), wait_if_busy).await;
        let Decision { state, actions } = decided.map_err(|it| misstep(it.with_hint()))?;
        work.state = BASE64_STANDARD.encode(state);
        self.act(actions).await
    }

    /// Moves a message from the queue into the conversation.
    pub(crate) async fn admit(&mut self, queued: &Queued) -> Result<()> {
        if let Happening::Queued { message, .. } = &self.entry(queued.event).await?.event.what {
            let message = self.message(message.role, message.by.clone(), message.parts.clone());
            self.say(ThreadMessage { queued_as: Some(queued.event), ..message }, Vec::new());
        }
        Ok(())
    }

    /// Only the run's own person steers it, since it has their rights.
    pub(crate) async fn admit_steering(&mut self, owner: &str) -> Result<()> {
        let steers = |it: &mut Queued| it.steers && it.sender.owner == owner;
        for queued in self.head.queue.extract_if(.., steers).collect::<Vec<_>>() {
            self.admit(&queued).await?;
        }
        Ok(())
    }
}
