//! One step of the model.

use std::sync::Arc;

use tenon_kernel::{Answered, Ask, Consent, Playbook, Principal};
use tenon_types::agent::{Happening, workflow};
use tenon_types::model::{
    Answer, Chat, ChatReply, Content, Event, FaultKind, Finish, ModelError, Question,
};
use tenon_types::{Code, Error};
use tokio::sync::mpsc;

use super::{Job, lookup, summary};
use crate::context::{Conversation, Prompt, Window};
use crate::head::{Awaiting, Head};

use crate::run::{Halt, failure, patiently, wait_if_busy};
use crate::slot::Slot;

const OVERFLOWS: u32 = 3;

/// What a step is made from.
pub(super) struct Setting {
    pub(super) head: Head,
    pub(super) conversation: Conversation,
    pub(super) playbook: Arc<Playbook>,
    pub(super) principal: Principal,
    pub(super) window: Window,
    request: workflow::Request,
}

pub(super) async fn ask(job: &Job) -> Result<(), Halt> {
    let (slot, mut overflows, mut with_media) = (&job.slot, 0, true);
    let mut setting = Setting::of(job).await?;
    setting.get_briefed(job).await?;
    let mut is_summarised = false;
    let answered = loop {
        let Setting { head, conversation, playbook, principal, window, request } = &setting;
        let prompt =
            Prompt { slot, head, playbook, principal, request, window: *window, with_media };
        let chat = prompt.write(conversation).await?;
        let cut = conversation.cut_if_crowded(*window, &chat, head.measured);
        if let Some(cut) = cut.filter(|_| !std::mem::replace(&mut is_summarised, true)) {
            summary::write(job, &setting, cut).await?;
            setting = Setting::of(job).await?;
            continue;
        }
        let fault = match streamed(slot, &setting, chat).await {
            Ok(answered) => break answered,
            Err(ModelError::Provider(fault)) => fault,
            Err(error) => return Err(halt_for(error)),
        };
        match (fault.kind, conversation.cut_after_overflow()) {
            // The model is told of it, as of any other mistake in a call.
            _ if let Some(call) = fault.malformed.clone() => {
                let text = slot.feed.borrow().partial.text.clone();
                let said = Some(text).filter(|it| !it.is_empty()).map(Content::Text);
                let parts =
                    said.into_iter().chain([Content::ToolCall(*call)]).map(Into::into).collect();
                let answer = Answer::Chat(ChatReply { parts, finish: Finish::ToolCalls });
                let model = playbook.definition.model.clone();
                break Answered {
                    answer,
                    tokens: None,
                    model,
                    cost: fault.cost,
                    warnings: Vec::new(),
                };
            }
            (FaultKind::ContextOverflow, Some(cut)) if overflows < OVERFLOWS => {
                (overflows, is_summarised) = (overflows + 1, true);
                summary::write(job, &setting, cut).await?;
            }
            // Otherwise one file that the model cannot take would spoil the thread for good.
            (FaultKind::BadRequest, _) if with_media && conversation.has_media() => {
                with_media = false
            }
            _ => return Err(halt_for(ModelError::Provider(fault))),
        }
        if !slot.feed.borrow().partial.is_empty() {
            let mut draft = job.draft().await?;
            draft.emit(Happening::Reset);
            draft.commit().await?;
        }
        setting = Setting::of(job).await?;
    };
    drop(setting);
    let mut draft = job.draft().await?;
    draft.take_reply(answered).await?;
    Ok(draft.commit().await.map(drop)?)
}

impl Setting {
    async fn of(job: &Job) -> Result<Self, Halt> {
        let mut draft = job.draft().await?;
        let (playbook, [_, principal]) =
            (draft.playbook().await?, draft.principals(Consent::None).await?);
        let Awaiting::Model(request) = draft.parts()?.1.awaiting.clone() else {
            return Err(Error::conflict("the run has asked no model").into());
        };

        let window = Window::new(draft.place().context_size(&playbook.definition));
        let conversation = draft.conversation().await?;
        Ok(Self { head: draft.head, conversation, playbook, principal, window, request })
    }

    /// Once in a run, so that its steps share the start of their prompts.
    async fn get_briefed(&mut self, job: &Job) -> Result<(), Halt> {
        let is_first = self.head.run.as_ref().is_some_and(|run| run.steps == 0);
        let Some(work) = self.head.work.as_mut().filter(|it| is_first && it.briefing.is_none())
        else {
            return Ok(());
        };
        let message = self.conversation.last_words_of_person();
        let (place, who) = (&job.slot.place, &self.principal);
        let mut sections = vec![place.briefing(who, &self.playbook, &message).await];
        sections.extend(lookup::all(&job.slot, who, &self.playbook, &self.request.lookups).await?);
        let briefing = sections.join("\n\n").trim().to_owned();
        if !briefing.is_empty() {
            work.briefing = Some(briefing);
            let mut draft = job.draft().await?;
            draft.parts()?.1.briefing.clone_from(&work.briefing);
            draft.commit().await?;
        }
        Ok(())
    }
}

async fn streamed(slot: &Slot, setting: &Setting, chat: Chat) -> Result<Answered, ModelError> {
    let (sink, mut events) = mpsc::channel::<Vec<Event>>(4);
    let reply = slot.feed.borrow().reply;
    let pass_on = async {
        while let Some(batch) = events.recv().await {
            slot.feed.send_if_modified(|feed| {
                let before = feed.lengths();
                for event in batch.iter().filter(|_| feed.reply == reply) {
                    match event {
                        Event::Text(text) | Event::Refusal(text) => feed.partial.text += text,
                        Event::Reasoning(text) => feed.partial.reasoning += text,
                        _ => {}
                    }
                }
                let has_grown = feed.lengths() != before;
                if has_grown {
                    slot.pulse(|| feed.pulse_from(before));
                }
                has_grown
            });
        }
    };
    let model = &setting.playbook.definition.model;
    tokio::join!(request(slot, &setting.principal, model, chat, Some(sink)), pass_on).0
}

/// Where a client would be told to try again later, a run waits.
pub(super) async fn request(
    slot: &Slot,
    principal: &Principal,
    model: &str,
    chat: Chat,
    events: Option<mpsc::Sender<Vec<Event>>>,
) -> Result<Answered, ModelError> {
    let attempt = || {
        let (question, events) = (Question::Chat(chat.clone()), events.clone());
        let ask = Ask { workspace: &slot.place.name, model, question, events };
        Box::pin(slot.engine.kernel.ask_model(principal, ask))
    };
    let wait_after = |error: &ModelError| match error {
        ModelError::Host(error) if slot.feed.borrow().partial.is_empty() => wait_if_busy(error),
        _ => None,
    };
    patiently(attempt, wait_after).await
}

pub(super) fn halt_for(error: ModelError) -> Halt {
    let retryable = match &error {
        ModelError::Provider(fault) => fault.may_pass(),
        ModelError::Host(error) => {
            matches!(error.code, Code::Unavailable | Code::TooManyCalls | Code::Internal)
        }
        ModelError::OverBudget(_) => false,
    };
    failure(&error.code(), error.message(), retryable)
}
