//! Shows a run: the agent's words on standard output, and what it does on standard error.

use std::collections::HashMap;
use std::rc::Rc;

use tenon_types::agent::{Author, CallStatus, Delta, Happening, Piece, ThreadMessage};
use tenon_types::json;

use super::feed::{Item, News};
use super::notes;
use super::reply::{Print, Reply};
use crate::{brief, terminal};

#[derive(Default)]
pub(super) struct Screen {
    json: bool,
    reply: Reply,
    is_thinking: bool,
    /// The words have stopped in the middle of a line.
    is_mid_line: bool,
    /// Standard output's reader has left.
    pub(super) is_unread: bool,
    /// The number that each goes by, by its thread.
    sub_agents: HashMap<String, usize>,
    /// The arguments of calls that have neither started nor ended, by thread and id.
    announced: HashMap<(Rc<str>, String), String>,
}

impl Screen {
    pub(super) fn new(json: bool) -> Self {
        Self { json, ..Self::default() }
    }

    /// `is_own` is false for a sub-agent's, whose words are for its parent.
    pub(super) fn show(&mut self, Item { thread, news, json, .. }: &Item, is_own: bool) {
        match news {
            _ if self.json => self.is_unread |= !terminal::json_line(json),
            News::Event(event) => self.event(thread, &event.what, is_own),
            News::Delta(delta) if is_own => self.delta(delta),
            News::Reset if is_own => self.reply.begin_again(),
            News::Delta(_) | News::Reset => {}
        }
    }

    pub(super) fn end_line(&mut self) {
        if std::mem::take(&mut self.is_mid_line) {
            self.is_unread |= !terminal::words("\n");
        }
    }

    fn delta(&mut self, Delta { text, reasoning }: &Delta) {
        if !reasoning.is_empty() && !self.is_mid_line && !self.is_thinking {
            self.is_thinking = true;
            terminal::status("thinking…");
        }
        let print = self.reply.add(text);
        self.print(print);
    }

    fn event(&mut self, thread: &Rc<str>, what: &Happening, is_own: bool) {
        let line = match what {
            Happening::Message { message } => return self.message(thread, message, is_own),
            Happening::Reset if is_own => return self.reply.begin_again(),
            Happening::Note { kind, data } if is_own => {
                self.end_line();
                return terminal::remark(notes::in_words(kind, data));
            }
            Happening::ToolStarted { call_id, name } => {
                let arguments = self.announced.remove(&(thread.clone(), call_id.clone()));
                brief::call(name, &arguments.unwrap_or_default())
            }
            Happening::ApprovalDecided { approved, by, .. } => match (approved, by) {
                (true, Some(by)) => format!("approved by {by}"),
                (false, Some(by)) => format!("denied by {by}"),
                (_, None) => "nobody decided in time".into(),
            },
            Happening::SubAgent { thread, task, .. } => {
                let number = self.sub_agents.len() + 1;
                self.sub_agents.insert(thread.clone(), number);
                brief::line(&format!("→ sub-agent {number}: {task}"))
            }
            Happening::RunEnded { run } if !is_own => json::variant_name(run.status),
            Happening::Summary { .. } => "older messages are now a summary, for the model".into(),
            _ => return,
        };
        self.status(thread, &line);
    }

    fn message(&mut self, thread: &Rc<str>, message: &ThreadMessage, is_own: bool) {
        match message.role {
            Author::User => return,
            Author::Assistant if is_own => {
                let print = self.reply.finish(&message.text());
                self.print(print);
                self.end_line();
                self.is_thinking = false;
            }
            Author::Assistant | Author::Tool => {}
        }
        for piece in &message.parts {
            let is_shown = match piece {
                Piece::ToolCall { id, arguments, .. } => {
                    self.announced.insert((thread.clone(), id.clone()), arguments.clone());
                    false
                }
                // A workflow answers its own tools, which have events of their own to show.
                Piece::ToolResult { call_id, status, .. } => {
                    let never_started = self.announced.remove(&(thread.clone(), call_id.clone()));
                    never_started.is_none() || *status != CallStatus::Ok
                }
                _ => true,
            };
            if let Some(line) = brief::piece(piece).filter(|_| is_shown) {
                self.status(thread, &line);
            }
        }
    }

    fn print(&mut self, print: Print) {
        let text = match print {
            Print::More(text) => text,
            Print::Anew(text) => {
                self.end_line();
                terminal::warning("the reply above was cut off, and the model has begun it again");
                text
            }
        };
        if !text.is_empty() {
            self.is_unread |= !terminal::words(&text);
            self.is_mid_line = !text.ends_with('\n');
        }
    }

    fn status(&mut self, thread: &str, line: &str) {
        self.end_line();
        match self.sub_agents.get(thread) {
            Some(number) => terminal::status(&format!("  [{number}] {line}")),
            None => terminal::status(line),
        }
    }
}
