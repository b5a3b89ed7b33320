//! What a run and its sub-agents need from a person: approvals, and answers.

use std::rc::Rc;
use std::time::Duration;

use tenon_types::agent::{Happening, NewMessage, Piece, Receipt};
use tenon_types::view::{Approval, ApprovalStatus};
use tenon_types::{Code, Error, Result};

use super::keyboard::Keyboard;
use super::link::Link;
use crate::commands::approvals;
use crate::terminal;

/// How soon a prompt goes away when someone else has decided.
const POLL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Asks {
    open: Vec<Ask>,
    may_not_decide: bool,
}

struct Ask {
    thread: Rc<str>,
    call: String,
    need: Need,
    is_put: bool,
}

#[derive(Clone)]
enum Need {
    Approval(Approval),
    Answer { question: String, choices: Vec<String> },
}

pub(super) enum Response {
    /// Or it is left to someone else.
    Decided,
    Answered(Receipt),
    Left,
}

impl Asks {
    pub(super) fn track(&mut self, thread: &Rc<str>, what: &Happening) {
        let mut close = |call: &str| self.open.retain(|it| it.thread != *thread || it.call != call);
        let (call, need) = match what {
            Happening::ApprovalRequested { call_id, approval } => {
                (call_id, Need::Approval(approval.clone()))
            }
            Happening::Question { call_id, text, choices } => {
                (call_id, Need::Answer { question: text.clone(), choices: choices.clone() })
            }
            Happening::ApprovalDecided { call_id, .. } => return close(call_id),
            Happening::Message { message } => {
                for piece in &message.parts {
                    if let Piece::ToolResult { call_id, .. } = piece {
                        close(call_id);
                    }
                }
                return;
            }
            Happening::RunEnded { .. } => return self.open.retain(|it| it.thread != *thread),
            _ => return,
        };
        self.open.push(Ask { thread: thread.clone(), call: call.clone(), need, is_put: false });
    }

    pub(super) fn has_new(&self) -> bool {
        self.open.iter().any(|ask| !ask.is_put)
    }

    pub(super) async fn put_next(
        &mut self,
        link: &Link,
        keyboard: &mut Keyboard,
    ) -> Result<Response> {
        let Some(ask) = self.open.iter_mut().find(|ask| !ask.is_put) else {
            return Ok(Response::Decided);
        };
        ask.is_put = true;
        let (thread, need) = (ask.thread.clone(), ask.need.clone());
        keyboard.forget();
        terminal::remark(need.in_words());
        match need {
            Need::Approval(approval) => self.approve(link, keyboard, &approval.id).await,
            Need::Answer { choices, .. } => {
                let Some(typed) = keyboard.ask("answer> ").await else { return Ok(Response::Left) };
                let number =
                    typed.trim().parse::<usize>().ok().filter(|_| !choices.contains(&typed));
                let chosen = number.and_then(|it| choices.get(it.checked_sub(1)?));
                let text = chosen.cloned().unwrap_or(typed);
                let answer = NewMessage { text, ..NewMessage::default() };
                link.send(&thread, &answer).await.map(Response::Answered)
            }
        }
    }

    /// Shows what has not been shown, and says how to go on from another command.
    pub(super) fn leave(&self, link: &Link, thread: &str) -> Error {
        let chat = link.chat_command(thread);
        self.open
            .iter()
            .filter(|it| !it.is_put)
            .for_each(|it| terminal::remark(it.need.in_words()));
        let step = |ask: &Ask| match &ask.need {
            Need::Approval(approval) => how_to_decide(link, &approval.id),
            Need::Answer { .. } => {
                format!("answer with `{} ANSWER`", link.chat_command(&ask.thread))
            }
        };
        let mut steps: Vec<_> = self.open.iter().map(step).collect();
        let needs_approval = self.open.iter().any(|it| matches!(it.need, Need::Approval(_)));
        steps.extend(needs_approval.then(|| format!("then follow the run with `{chat}`")));
        let (code, need) = match needs_approval {
            true => (Code::ApprovalRequired, "approval"),
            false => (Code::Conflict, "an answer"),
        };
        Error::new(code, format!("the run waits for {need}")).hint(steps.join("\n      "))
    }

    async fn approve(
        &mut self,
        link: &Link,
        keyboard: &mut Keyboard,
        id: &str,
    ) -> Result<Response> {
        if !self.may_not_decide {
            let decision = tokio::select! {
                decision = decision(keyboard) => decision,
                () = decided_elsewhere(link, id) => {
                    terminal::end_typed_line();
                    return Ok(Response::Decided);
                }
            };
            let Some(decision) = decision else { return Ok(Response::Left) };
            match link.post(&["approvals", id, decision]).await {
                Ok(()) => return Ok(Response::Decided),
                Err(error) if error.code == Code::Forbidden => self.may_not_decide = true,
                Err(error) if matches!(error.code, Code::NotFound | Code::Conflict) => {
                    terminal::warning(
                        "that call was no longer waiting, so your answer did not count",
                    );
                    return Ok(Response::Decided);
                }
                Err(error) => return Err(error),
            }
        }
        terminal::remark(format_args!(
            "You may not decide this: {}. Waiting…",
            how_to_decide(link, id)
        ));
        Ok(Response::Decided)
    }
}

impl Need {
    fn in_words(&self) -> String {
        match self {
            Self::Approval(approval) => approvals::in_full(approval),
            Self::Answer { question, choices } => {
                let lines =
                    choices.iter().zip(1..).map(|(it, number)| format!("\n  {number}. {it}"));
                format!("Question: {question}{}", String::from_iter(lines))
            }
        }
    }
}

fn how_to_decide(link: &Link, id: &str) -> String {
    format!(
        "an admin has to run `tenon approvals approve {id}{}`, or `deny`",
        link.workspace.flag()
    )
}

async fn decision(keyboard: &mut Keyboard) -> Option<&'static str> {
    loop {
        match keyboard.ask("Approve this call? [y/n] ").await?.trim().to_lowercase().as_str() {
            "y" | "yes" => return Some("approve"),
            "n" | "no" => return Some("deny"),
            _ => {}
        }
    }
}

/// Events are not read during a prompt, so that nothing scrolls the arguments away.
async fn decided_elsewhere(link: &Link, id: &str) {
    loop {
        tokio::time::sleep(POLL).await;
        match link.get(&["approvals", id], "status").await {
            Ok(ApprovalStatus::Approved | ApprovalStatus::Denied) => return,
            Err(error) if error.code == Code::NotFound => return,
            Ok(ApprovalStatus::Pending) | Err(_) => {}
        }
    }
}
