//! The stdio transport: the server is one job in the plugin's own sandbox, which all calls share.

use std::iter;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tenon_plugin::{Context, Error, Result, log};
use tenon_plugin_sandbox::{Channel, Chunk, Command, Ending, Job, open_private};

use crate::era::Era;
use crate::message::{self, Framing, Raw};
use crate::refusal::Refusal;
use crate::settings::Program;
use crate::{session, stateless};

/// One name is enough, since new settings end the sandbox.
const JOB: &str = "server";
const LONGEST_STDERR: usize = 2048;

pub(crate) struct Process {
    job: Job,
    era: Era,
    deadline: Option<Instant>,
}

impl Process {
    /// Starts the server, unless it is running.
    pub(crate) fn join(program: &Program, patience: Option<Duration>) -> Result<Self> {
        let deadline = patience.map(|patience| Instant::now() + patience);
        let command = Command {
            environment: program.environment.clone(),
            interactive: true,
            ..Command::new(&program.script)
        };
        let job = open_private("linux")?.start_named(JOB, &command)?;
        let mut process = Self { job, era: Era::Sessions, deadline };

        process.job.take_turn();
        match serde_json::from_str(&process.job.note()) {
            Ok(era) => process.era = era,
            Err(_) => {
                // The next call would otherwise meet a server that is half greeted.
                let greeting = process.greet().inspect_err(|_| process.job.kill());
                greeting.context("cannot start the server")?;
                process.job.set_note(&serde_json::to_string(&process.era)?)?;
            }
        }
        process.job.end_turn();
        Ok(process)
    }

    /// `initialize` comes first here, since older servers may exit or fall silent at anything else.
    fn greet(&mut self) -> Result<()> {
        match self.request("initialize", session::offer()) {
            Ok(result) => {
                session::agreed_version(&result)?;
                self.send(&session::initialized())
            }
            Err(refusal) if refusal.is::<Refusal>() => {
                self.era = Era::Stateless;
                match Era::judge(self.request("server/discover", json!({}))) {
                    Ok(Era::Stateless) => Ok(()),
                    _ => Err(refusal),
                }
            }
            Err(error) => Err(error),
        }
    }

    pub(crate) fn request(&self, method: &str, mut params: Value) -> Result<Raw> {
        if self.era == Era::Stateless {
            params["_meta"] = stateless::meta();
        }
        let (id, request) = message::request(method, params);
        // A server that takes no input has ended, and reading tells how.
        let _ = self.send(&request);
        let chunks = iter::repeat_with(|| self.next_output());
        message::result_of(&id, Framing::Lines, chunks, &mut |aside| {
            if let Err(error) = aside.heed(|response| self.send(response)) {
                log::warn(format_args!("cannot answer the server's request: {error:#}"));
            }
        })
    }

    fn send(&self, message: &Value) -> Result<()> {
        Ok(self.job.write(format!("{message}\n").as_bytes())?)
    }

    fn next_output(&self) -> Result<Vec<u8>> {
        let left =
            self.deadline.map_or(Duration::MAX, |it| it.saturating_duration_since(Instant::now()));
        if left.is_zero() {
            return Err(self.failure("the server has not answered in time"));
        }
        let news = self.job.read(left);
        let output = printed(news.chunks, Channel::Stdout);
        // The host repeats an ending, so what came with it can be read first.
        let how = match news.ending.filter(|_| output.is_empty()) {
            None => return Ok(output),
            Some(Ending::Exited(code)) => format!("the server exited with {code}"),
            Some(Ending::Stopped(why)) => format!("the server was stopped ({why})"),
        };
        Err(self.failure(&format!("{how} before it answered")))
    }

    fn failure(&self, cause: &str) -> Error {
        // It may have said why before this call had its turn.
        self.job.seek(0);
        let stderr = printed(self.job.read(Duration::ZERO).chunks, Channel::Stderr);
        Error::msg(match last_lines(&String::from_utf8_lossy(&stderr)) {
            "" => cause.to_owned(),
            said => format!("{cause}; its standard error ends with:\n{said}"),
        })
    }
}

fn printed(chunks: Vec<Chunk>, channel: Channel) -> Vec<u8> {
    chunks.into_iter().filter(|it| it.channel == channel).flat_map(|it| it.bytes).collect()
}

/// Whole lines only: the host would not know a secret that was cut in two.
fn last_lines(text: &str) -> &str {
    let mut rest = text.trim();
    while rest.len() > LONGEST_STDERR {
        rest = rest.split_once('\n').map_or("", |(_, later)| later);
    }
    rest
}
