//! An agent that is asked one thing and waited for: as a tool, or as a model.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tenon_kernel::{Action, Answered, Consultation, EventSink, Principal};
use tenon_types::agent::{
    AGENT_PREFIX, Author, Happening, NewMessage, NewThread, Run, RunStatus, SendMode,
};
use tenon_types::model::{
    Answer, Chat, ChatReply, Content, Event, Finish, Format, ModelError, Speaker, Tokens,
};
use tenon_types::{Code, Error, Output, Part, Reason, Result};

use crate::Agents;
use crate::slot::Slot;
use crate::thread::{Follower, Update};

/// As for any request to a model.
const LONGEST_WAIT: Duration = Duration::from_secs(600);
const BETWEEN_STEPS: &str = "\n\n";

/// Cancels the run of a caller who has left.
struct Visit {
    slot: Arc<Slot>,
    /// The event that holds the caller's message.
    own: u64,
    has_ended: bool,
    /// The thread goes too.
    is_fleeting: bool,
}

impl Agents {
    pub(crate) async fn as_tool(
        &self,
        who: &Principal,
        workspace: &str,
        asked: Consultation,
    ) -> Result<Output> {
        let Consultation { agent, message, thread } = asked;
        let message =
            NewMessage { text: message, attachments: Vec::new(), mode: Some(SendMode::Queue) };
        let (thread, after, own) = match thread {
            Some(thread) => {
                let found = self.thread(who, workspace, &thread).await?;
                if who.errand().is_some_and(|errand| *errand.project != *found.project) {
                    return Err(Error::forbidden("a run cannot reach a thread of another project"));
                }
                if found.agent != agent {
                    return Err(Error::invalid(format!(
                        "that thread is with the agent `{}`",
                        found.agent
                    )));
                }
                let mode = found
                    .run
                    .is_some_and(|run| run.status == RunStatus::Running)
                    .then_some(SendMode::Queue);
                let receipt = self
                    .send(who, workspace, &thread, NewMessage { mode, ..message }, None)
                    .await?;
                (thread, receipt.after, receipt.id)
            }
            None => {
                let project = who.errand().map(|errand| errand.project.to_string());
                let new =
                    NewThread { agent, project, title: None, model: None, message: Some(message) };
                (self.create_thread(who, workspace, new, None).await?.id, 0, 1)
            }
        };
        let follower = self.follow(who, workspace, &thread, after).await?;
        let mut visit = Visit::new(follower.slot().clone(), own, false);
        let (_, mut said) = visit.attend(follower, None).await?;
        let text = said.pop().unwrap_or_default();
        let parts = vec![Part::Text { text: format!("{text}\n\n[thread {thread}]") }];
        Ok(Output { value: json!({ "text": text, "thread": thread }), parts })
    }

    /// The client holds the conversation, so the thread is deleted once it has its answer.
    pub async fn as_model(
        &self,
        who: &Principal,
        workspace: &str,
        agent: &str,
        chat: Chat,
        events: Option<EventSink>,
    ) -> Result<Answered, ModelError> {
        if !chat.tools.is_empty() || !matches!(chat.format, Format::Text) {
            return Err(Error::invalid("an agent has its own tools, and answers in text")
                .hint("send no `tools` and no format")
                .into());
        }
        let place = self.0.kernel.enter(who, workspace, Action::Chat)?;
        let (told, turns): (Vec<_>, Vec<_>) =
            chat.messages.into_iter().partition(|it| it.speaker == Speaker::System);
        let told: Vec<&str> =
            told.iter().flat_map(|it| &it.parts).filter_map(|part| part.text()).collect();
        let mut draft =
            self.draft_with_history(who, &place, agent.parse()?, told.join("\n\n"), turns).await?;
        let (slot, own) = (draft.slot.clone(), draft.head.last_message);
        draft.head.is_fleeting = true;
        draft.begin_run(self.sender(who)?).await?;
        let follower = Follower::new(slot.clone(), who.clone(), &draft.head, own - 1, own - 1);
        let mut visit = Visit::new(slot, own, true);
        draft.commit().await?;
        let (run, said) = visit.attend(follower, events).await?;
        let parts = vec![Content::Text(said.join(BETWEEN_STEPS)).into()];
        Ok(Answered {
            answer: Answer::Chat(ChatReply { parts, finish: Finish::Stop }),
            tokens: Some(Tokens {
                input: run.input_tokens,
                output: run.output_tokens,
                ..Tokens::default()
            }),
            model: [AGENT_PREFIX, agent].concat().parse()?,
            cost: run.cost,
            warnings: Vec::new(),
        })
    }
}

impl Visit {
    fn new(slot: Arc<Slot>, own: u64, is_fleeting: bool) -> Self {
        slot.callers.send_modify(|callers| *callers += 1);
        Self { slot, own, has_ended: false, is_fleeting }
    }

    /// Gives the run that the caller's message has joined, and what the agent said in it.
    async fn attend(
        &mut self,
        follower: Follower,
        events: Option<EventSink>,
    ) -> Result<(Run, Vec<String>)> {
        let waited = tokio::time::timeout(LONGEST_WAIT, listen(follower, self.own, events)).await;
        let late = || {
            Error::tool_failed(Reason::Timeout, "the agent has not finished in ten minutes")
                .hint("for longer work, use a thread")
        };
        let (run, said, wait) = waited.map_err(|_| late())??;
        self.has_ended = true;
        let (thread, flag) = (&self.slot.id, self.slot.place.name.flag());
        let go_on = format!("`tenon chat --thread {thread}{flag}` follows it");
        match (run.status, run.error.clone()) {
            (RunStatus::Completed, _) => Ok((run, said)),
            (RunStatus::Waiting, _) => {
                self.is_fleeting = false;
                Err(match wait {
                    Some(Happening::ApprovalRequested { approval, .. }) => {
                        let message = format!(
                            "the agent's call of `{}` needs a person's approval",
                            approval.tool
                        );
                        let hint = format!(
                            "the run goes on once an admin has run `tenon approvals approve {}{flag}`, and {go_on}",
                            approval.id
                        );
                        Error {
                            approval: Some(approval.id.into()),
                            ..Error::tool_failed(Reason::Error, message).hint(hint)
                        }
                    }
                    Some(Happening::Question { text, .. }) => {
                        Error::tool_failed(Reason::Error, format!("the agent asks: {text}"))
                            .hint(format!("answer in the thread {thread}"))
                    }
                    _ => Error::tool_failed(Reason::Error, "the agent is waiting for a timer")
                        .hint(go_on),
                })
            }
            (_, Some(error)) => Err(Error::tool_failed(Reason::Error, error.message)),
            (_, None) => Err(Error::tool_failed(Reason::Error, "a person has stopped the agent")),
        }
    }
}

/// Also gives what it last asked a person for.
async fn listen(
    mut follower: Follower,
    own: u64,
    events: Option<EventSink>,
) -> Result<(Run, Vec<String>, Option<Happening>)> {
    let (mut is_heard, mut said, mut wait, mut sent) = (false, Vec::new(), None, 0);
    loop {
        for update in follower.next().await? {
            // Of the reply that is arriving: all that the client still lacks.
            let (piece, is_whole) = match update {
                Update::Delta(delta) => (delta.text, false),
                Update::Reset => continue,
                Update::Event(event) => match event.what {
                    Happening::Message { message } if !is_heard => {
                        is_heard = message.id == own || message.queued_as == Some(own);
                        continue;
                    }
                    Happening::Message { message } if message.role == Author::Assistant => {
                        (message.text(), true)
                    }
                    Happening::RunEnded { run } | Happening::RunWaiting { run } if is_heard => {
                        return Ok((run, said, wait));
                    }
                    asked @ (Happening::ApprovalRequested { .. } | Happening::Question { .. }) => {
                        wait = Some(asked);
                        continue;
                    }
                    _ => continue,
                },
            };
            let new = if is_whole { piece.get(sent..).unwrap_or_default() } else { &piece };
            if let Some(events) = events.as_ref().filter(|_| !new.is_empty()) {
                let gap = if sent == 0 && !said.is_empty() { BETWEEN_STEPS } else { "" };
                let sending = events.send(vec![Event::Text([gap, new].concat())]);
                sending.await.map_err(|_| Error::new(Code::Unavailable, "the client has left"))?;
            }
            sent = if is_whole { 0 } else { sent + new.len() };
            said.extend(Some(piece).filter(|piece| is_whole && !piece.is_empty()));
        }
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        let Self { own, has_ended, is_fleeting, .. } = *self;
        self.slot.callers.send_modify(|callers| *callers = callers.saturating_sub(1));
        if has_ended && !is_fleeting {
            return;
        }
        let slot = self.slot.clone();
        self.slot.engine.tasks.spawn(async move {
            let mut draft = slot.draft().await?;
            if is_fleeting {
                return draft.delete().await;
            }
            draft.head.queue.retain(|queued| queued.event != own);
            // No other run is the caller's to cancel.
            if let Some(run) = draft.head.work.as_ref().and(draft.head.run.as_ref())
                && let Some(cause) = draft.entry(run.id - 1).await?.message()
                && (cause.id == own || cause.queued_as == Some(own))
            {
                draft.cut_short()?;
                draft.end(RunStatus::Cancelled, None)?;
            }
            draft.commit().await.map(drop)
        });
    }
}
