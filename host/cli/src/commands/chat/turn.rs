//! Follows a thread from one message to the end of the run that reads it.

use std::collections::HashSet;
use std::rc::Rc;

use futures::stream::{SelectAll, StreamExt};
use tenon_types::agent::{Delivery, Event, Happening, NewMessage, Receipt, Run, RunStatus};
use tenon_types::{Code, Error, Result};

use super::asks::{Asks, Response};
use super::feed::{self, Feed, Item, News};
use super::keyboard::{Interrupts, Keyboard};
use super::link::Link;
use super::screen::Screen;
use crate::terminal;

pub(super) enum Ending {
    Completed,
    /// By a person.
    Stopped(Error),
    Failed(Error),
    /// The run goes on, or waits, without us.
    Left(Error),
    /// Standard output's reader has left.
    Unread,
}

pub(super) struct Turn<'a> {
    link: &'a Link,
    thread: Rc<str>,
    feeds: SelectAll<Feed<'a>>,
    /// Our message, until it is in the conversation. What comes before it is not shown.
    awaited: Option<u64>,
    /// The threads whose past is still being read. What was asked then may have been answered since.
    behind: HashSet<Rc<str>>,
    /// Whether a thread has said that it waits, since anything was last asked.
    is_waiting: bool,
    is_cancelled: bool,
    asks: Asks,
    screen: Screen,
}

impl Ending {
    pub(super) fn into_result(self) -> Result<()> {
        match self {
            Self::Completed | Self::Unread => Ok(()),
            Self::Stopped(error) | Self::Failed(error) | Self::Left(error) => Err(error),
        }
    }
}

impl<'a> Turn<'a> {
    pub(super) fn first(link: &'a Link, thread: String) -> Self {
        Self::after(link, &thread, 0, 0)
    }

    pub(super) async fn send(link: &'a Link, thread: &str, message: &NewMessage) -> Result<Self> {
        let Receipt { id, after, outcome } = link.send(thread, message).await?;
        let turn = match outcome {
            Delivery::Started => Self::after(link, thread, after, id),
            // The run under way may be waiting for something that it asked for long ago.
            Delivery::Queued | Delivery::Steering | Delivery::Answered => {
                let now = link.thread(thread).await?;
                let start = now.run.map_or(after, |run| after.min(run.id.saturating_sub(1)));
                Self::after(link, thread, start, now.last_event)
            }
        };
        match outcome {
            Delivery::Queued => terminal::status("queued, until the run under way has ended"),
            Delivery::Steering => terminal::status("the run under way reads it at its next step"),
            Delivery::Started | Delivery::Answered => {}
        }
        Ok(Self { awaited: Some(id), ..turn })
    }

    /// From the start of the thread's last run, if it has had one.
    pub(super) async fn attach(link: &'a Link, thread: &str) -> Result<Option<Self>> {
        let now = link.thread(thread).await?;
        terminal::status(&format!("thread {}, with {}: {}", now.id, now.agent, now.title));
        let start = now.run.map(|run| run.id.saturating_sub(1));
        Ok(start.map(|start| Self::after(link, thread, start, now.last_event)))
    }

    fn after(link: &'a Link, thread: &str, event: u64, present: u64) -> Self {
        Self {
            link,
            thread: thread.into(),
            feeds: [feed::of_thread(link, thread.into(), event, present)].into_iter().collect(),
            awaited: None,
            behind: HashSet::new(),
            is_waiting: false,
            is_cancelled: false,
            asks: Asks::default(),
            screen: Screen::new(link.json),
        }
    }

    pub(super) async fn run(
        mut self,
        keyboard: Option<&mut Keyboard>,
        interrupts: &mut Interrupts,
    ) -> Result<Ending> {
        let mut ending = interrupts.unless(self.follow(keyboard)).await;
        // Before our message is read, the run under way is not ours to cancel.
        if ending.is_none() && self.awaited.is_none() {
            ending = interrupts.unless(self.cancel()).await;
        }
        self.screen.end_line();
        let how =
            format!("to follow the thread again, run `{}`", self.link.chat_command(&self.thread));
        match ending {
            None => Ok(Ending::Left(Error::conflict("left before the run had ended").hint(how))),
            Some(Err(error)) if error.code == Code::Unavailable => {
                Ok(Ending::Left(error.hint(how)))
            }
            Some(ending) => ending,
        }
    }

    async fn cancel(&mut self) -> Result<Ending> {
        self.is_cancelled = true;
        match self.link.post(&["threads", &self.thread, "cancel"]).await {
            // A conflict says that it has just ended by itself.
            Err(error) if error.code != Code::Conflict => Err(error),
            _ => self.follow(None).await,
        }
    }

    async fn follow(&mut self, mut keyboard: Option<&mut Keyboard>) -> Result<Ending> {
        while let Some(item) = self.feeds.next().await {
            if let Some(ending) = self.take(item?) {
                return Ok(ending);
            }
            while self.asks.has_new() && self.behind.is_empty() && !self.is_cancelled {
                let response = match keyboard.as_deref_mut() {
                    Some(keyboard) => {
                        self.screen.end_line();
                        self.asks.put_next(self.link, keyboard).await?
                    }
                    None if self.is_waiting => Response::Left,
                    None => break,
                };
                match response {
                    Response::Left => {
                        self.screen.end_line();
                        return Ok(Ending::Left(self.asks.leave(self.link, &self.thread)));
                    }
                    // Someone else answered first, so ours is a message like any other.
                    Response::Answered(receipt) if receipt.outcome != Delivery::Answered => {
                        self.awaited = Some(receipt.id)
                    }
                    Response::Answered(_) | Response::Decided => {}
                }
            }
        }
        Err(Error::internal("follow the thread", "its events have ended"))
    }

    fn take(&mut self, item: Item) -> Option<Ending> {
        let is_own = item.thread == self.thread;
        if let (News::Event(event), true) = (&item.news, is_own) {
            self.awaited.take_if(|id| holds(event, *id));
        }
        if self.awaited.is_none() {
            self.screen.show(&item, is_own);
        }
        if self.screen.is_unread {
            return Some(Ending::Unread);
        }
        let News::Event(event) = item.news else { return None };
        self.asks.track(&item.thread, &event.what);
        let has_ended = matches!(event.what, Happening::RunEnded { .. });
        // A sub-agent's feed stops there, whatever may have followed.
        match item.is_past && (is_own || !has_ended) {
            true => self.behind.insert(item.thread),
            false => self.behind.remove(&item.thread),
        };
        match event.what {
            Happening::ApprovalRequested { .. } | Happening::Question { .. } => {
                self.is_waiting = false
            }
            Happening::RunWaiting { .. } => self.is_waiting = true,
            Happening::SubAgent { thread, .. } => {
                self.feeds.push(feed::of_sub_agent(self.link, thread))
            }
            Happening::RunEnded { run } if is_own && self.awaited.is_none() => {
                return Some(self.ending(run));
            }
            _ => {}
        }
        None
    }

    fn ending(&self, run: Run) -> Ending {
        let stopped = |how: &str| Ending::Stopped(Error::conflict(format!("the run was {how}")));
        match (run.status, run.error) {
            (RunStatus::Cancelled, _) => stopped("cancelled"),
            (RunStatus::Interrupted, _) => stopped("interrupted by another message"),
            (_, Some(error)) => {
                let (id, flag) = (&self.thread, self.link.workspace.flag());
                let retry = format!("to try again, run `tenon thread retry {id}{flag}`");
                let (message, hint) = error.message.split_once("\nhint: ").unzip();
                let (message, hint) = (message.unwrap_or(&error.message), hint.map(String::from));
                let hint = hint.into_iter().chain(error.retryable.then_some(retry));
                let hint = hint.reduce(|first, second| format!("{first}; {second}"));
                let code = if error.retryable { Code::Unavailable } else { Code::Conflict };
                Ending::Failed(Error {
                    hint,
                    ..Error::new(code, format!("the run failed: {message}"))
                })
            }
            (_, None) => Ending::Completed,
        }
    }
}

/// Whether `event` puts the message of that receipt into the conversation.
fn holds(event: &Event, receipt: u64) -> bool {
    matches!(&event.what, Happening::Message { message }
        if event.id == receipt || message.queued_as == Some(receipt))
}
