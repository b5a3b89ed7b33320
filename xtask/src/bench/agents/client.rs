//! A member who starts runs over HTTP, and follows their events.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::bench::http::{self, Connection};
use crate::bench::mock::ANSWER;
use crate::host::Host;

pub(super) const AGENT: &str = "counter";
pub(super) const QUESTION: &str = "What holds a table's legs to its frame?";
const WORKSPACE: &str = "/v1/workspaces/default";

pub(super) struct Client<'a> {
    host: &'a Host,
    connection: Connection,
}

impl<'a> Client<'a> {
    pub(super) fn of(host: &'a Host) -> Result<Self> {
        Ok(Self { host, connection: Connection::to(host)? })
    }

    pub(super) fn post(&mut self, path: &str, body: &Value) -> Result<Value> {
        self.ask("POST", path, &self.host.token, &body.to_string())
    }

    /// Starts a run in a new thread, and gives the thread's id.
    pub(super) fn begin(&mut self) -> Result<String> {
        // With no title the model would be asked for one, which the baseline does not do.
        let new = json!({"agent": AGENT, "title": "A table", "message": {"text": QUESTION}});
        Ok(self.post("/threads", &new)?["id"].as_str().context("a thread with no id")?.to_owned())
    }

    pub(super) fn ask_again(&mut self, thread: &str) -> Result<()> {
        self.post(&format!("/threads/{thread}/messages"), &json!({"text": QUESTION})).map(drop)
    }

    pub(super) fn thread(&mut self, thread: &str) -> Result<Value> {
        self.ask("GET", &format!("/threads/{thread}"), &self.host.token, "")
    }

    pub(super) fn approve(&mut self, approval: &str, admin_token: &str) -> Result<()> {
        self.ask("POST", &format!("/approvals/{approval}/approve"), admin_token, "").map(drop)
    }

    /// The thread's events after that one, on a connection of their own.
    pub(super) fn follow(&self, thread: &str, after: u64) -> Result<Events> {
        let mut connection = Connection::to(self.host)?;
        let line = format!("GET {WORKSPACE}/threads/{thread}/events?after={after}");
        connection.begin(&http::request(&line, &self.host.token, ""))?;
        Ok(Events { connection, unread: String::new(), last: after })
    }

    fn ask(&mut self, method: &str, path: &str, token: &str, body: &str) -> Result<Value> {
        let request = http::request(&format!("{method} {WORKSPACE}{path}"), token, body);
        self.connection.send(&request)?;
        let (head, body) = self.connection.receive()?;
        ensure!(head.starts_with("HTTP/1.1 2"), "a wrong reply to {method} {path}: {head}{body}");
        Ok(if body.is_empty() { Value::Null } else { serde_json::from_str(&body)? })
    }
}

pub(super) struct Events {
    connection: Connection,
    unread: String,
    /// The id of the last one read.
    pub(super) last: u64,
}

impl Events {
    /// Reads to the end of a run, which has to have taken `steps` and given the right answer.
    pub(super) fn completion(&mut self, steps: usize) -> Result<()> {
        let (message, end) = self.until_it_stops("message")?;
        let is_right = end["run"]["status"] == "completed"
            && end["run"]["steps"] == steps
            && message["message"]["parts"][0]["text"] == ANSWER;
        ensure!(is_right, "a wrong run: {message}\n{end}");
        Ok(())
    }

    /// Reads until the run waits, and gives the id of the approval that it waits for.
    pub(super) fn approval(&mut self) -> Result<String> {
        let (request, end) = self.until_it_stops("approval_requested")?;
        ensure!(end["run"]["status"] == "waiting", "a run that does not wait: {end}");
        Ok(request["approval"]["id"].as_str().context("it waits for no approval")?.to_owned())
    }

    /// Gives the last event of the `wanted` type, and the one at which the run ends or waits.
    /// The others are not parsed, since that would take from the host's cores.
    fn until_it_stops(&mut self, wanted: &str) -> Result<(Value, Value)> {
        let mut found = "null".to_owned();
        loop {
            let event = self.next()?;
            let field = |name| event.lines().find_map(|line| line.strip_prefix(name));
            let (Some(id), Some(data)) = (field("id: "), field("data: ")) else { continue };
            ensure!(id.parse() == Ok(self.last + 1), "the event {id} follows {}", self.last);
            self.last += 1;
            match field("event: ") {
                Some("run_ended" | "run_waiting") => {
                    return Ok((serde_json::from_str(&found)?, serde_json::from_str(data)?));
                }
                Some(kind) if kind == wanted => data.clone_into(&mut found),
                _ => {}
            }
        }
    }

    fn next(&mut self) -> Result<String> {
        loop {
            if let Some(end) = self.unread.find("\n\n") {
                let rest = self.unread.split_off(end + 2);
                return Ok(std::mem::replace(&mut self.unread, rest));
            }
            self.unread += &self.connection.chunk()?.context("the events ended before the run")?;
        }
    }
}
