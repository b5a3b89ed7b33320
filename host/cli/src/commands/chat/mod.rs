//! `tenon chat`: one message and its run, or on a terminal a conversation.

mod asks;
mod feed;
mod keyboard;
mod link;
mod message;
mod notes;
mod reply;
mod screen;
mod turn;

use clap::Args;
use tenon_types::agent::{AgentSummary, BUILDER, NewMessage, NewThread, SendMode};
use tenon_types::text::quoted;
use tenon_types::{AgentName, Error, ModelName, Result};

use self::keyboard::{Interrupts, Keyboard};
use self::link::Link;
use self::turn::{Ending, Turn};
use crate::client::segment;
use crate::options::Options;
use crate::terminal;

#[derive(Args)]
#[command(after_help = "The agent's words go to standard output, and all else to standard error. \
    Ctrl-C cancels the run. With no terminal, the exit code is 1 if the run does not complete, or \
    has to wait for a person.")]
pub(crate) struct Chat {
    /// What to say; piped input is added to it [default: on a terminal, a conversation]
    message: Option<String>,
    /// The agent to talk to [default: the only one, or with none the builder]
    #[arg(long, value_name = "NAME")]
    agent: Option<AgentName>,
    /// Go on in this thread; with no message, follow its last run
    #[arg(long, value_name = "ID", value_parser = segment, conflicts_with_all = ["agent", "project", "model"])]
    thread: Option<String>,
    /// The project whose files the agent works on [default: your personal one]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Send a file with the first message
    #[arg(long, value_name = "FILE")]
    attach: Vec<String>,
    /// If a run is under way: wait for it, have it read the message, or end it [default: queue]
    #[arg(long, value_name = "queue|steer|interrupt", value_parser = message::mode, requires = "thread")]
    mode: Option<SendMode>,
    /// The builder's model [default: the workspace's first]
    #[arg(long, value_name = "NAME")]
    model: Option<ModelName>,
}

/// What lasts from one turn to the next.
struct Session<'a> {
    link: &'a Link,
    keyboard: Option<Keyboard>,
    interrupts: Interrupts,
    place: Place,
}

enum Place {
    /// It is made with its first message, so that leaving at once leaves nothing behind.
    New(NewThread),
    Thread(String),
}

impl Chat {
    pub(crate) async fn run(self, options: &Options) -> Result<()> {
        let Self { message, agent, thread, project, attach, mode, model } = self;
        let link = &Link::new(options)?;
        let attachments = attach.iter().map(|path| message::attachment(path));
        let attachments = attachments.collect::<Result<_>>()?;
        let is_conversation = message.is_none() && terminal::is_attended();
        let text = if is_conversation { String::new() } else { message::text(message)? };
        let message = NewMessage { text, attachments, mode };
        let is_empty = message.text.is_empty() && message.attachments.is_empty();
        let place = match thread {
            Some(id) => Place::Thread(id),
            None if is_empty && !is_conversation => {
                return Err(Error::invalid("there is no message")
                    .hint("give one as an argument, or on standard input"));
            }
            None => {
                let agent = choose(link, agent).await?;
                Place::New(NewThread { agent, project, title: None, model, message: None })
            }
        };
        let mut session =
            Session { link, keyboard: Keyboard::open(), interrupts: Interrupts::catch()?, place };
        match is_conversation {
            true => session.converse(message).await,
            false => session.turn((!is_empty).then_some(message)).await?.into_result(),
        }
    }
}

impl Session<'_> {
    /// `first` has no text yet.
    async fn converse(&mut self, mut first: NewMessage) -> Result<()> {
        let mut ending = match &self.place {
            Place::New(NewThread { agent, .. }) => {
                terminal::remark(format_args!("Talking to {agent}. Ctrl-D leaves."));
                Ending::Completed
            }
            // What --mode is for could not happen after the run has ended.
            Place::Thread(_) if first.mode.is_some() => Ending::Completed,
            Place::Thread(_) => self.turn(None).await?,
        };
        loop {
            match ending {
                Ending::Completed => {}
                Ending::Stopped(why) => terminal::remark(why.message),
                Ending::Failed(error) => terminal::error(&error),
                Ending::Left(why) => return Err(why),
                Ending::Unread => return Ok(()),
            }
            let Some(text) = self.next_message().await else { break };
            let message = NewMessage { text, ..std::mem::take(&mut first) };
            ending = match (self.turn(Some(message)).await, &self.place) {
                (Ok(ending), _) => ending,
                (Err(error), Place::Thread(_)) => Ending::Failed(error),
                (Err(error), Place::New(_)) => return Err(error),
            };
        }
        if let Place::Thread(id) = &self.place {
            terminal::hint(&format!("go on with `{}`", self.link.chat_command(id)));
        }
        Ok(())
    }

    async fn next_message(&mut self) -> Option<String> {
        let keyboard = self.keyboard.as_mut()?;
        terminal::remark("");
        self.interrupts.unless(keyboard.ask("> ")).await.flatten()
    }

    /// With no message, follows the thread's last run.
    async fn turn(&mut self, message: Option<NewMessage>) -> Result<Ending> {
        let Self { link, keyboard, interrupts, place } = self;
        let begin = async {
            match (&*place, message) {
                (Place::New(new), message) => {
                    let thread = link.create(&NewThread { message, ..new.clone() }).await?;
                    terminal::status(&format!("thread {thread}"));
                    *place = Place::Thread(thread.clone());
                    Ok(Some(Turn::first(link, thread)))
                }
                (Place::Thread(id), Some(message)) => {
                    Turn::send(link, id, &message).await.map(Some)
                }
                (Place::Thread(id), None) => Turn::attach(link, id).await,
            }
        };
        match interrupts.unless(begin).await.transpose()? {
            Some(Some(turn)) => turn.run(keyboard.as_mut(), interrupts).await,
            Some(None) => Ok(Ending::Completed),
            None => Ok(Ending::Left(Error::conflict("interrupted before the host answered"))),
        }
    }
}

async fn choose(link: &Link, wanted: Option<AgentName>) -> Result<AgentName> {
    if let Some(name) = wanted.as_ref().filter(|name| &***name == BUILDER) {
        return Ok(name.clone());
    }
    let agents: Vec<AgentSummary> = link.get(&["agents"], "agents").await?;
    let names = || agents.iter().map(|agent| &*agent.name).chain([BUILDER]);
    let fault = match (wanted, &agents[..]) {
        (Some(name), _) if names().any(|known| known == &*name) => return Ok(name),
        (Some(name), _) => Error::not_found(format!("there is no agent `{name}`")),
        (None, []) => return BUILDER.parse(),
        (None, [only]) => return Ok(only.name.clone()),
        (None, _) => Error::invalid("there are several agents"),
    };
    Err(fault.hint(format!("choose with --agent, from {}", quoted(names()))))
}
