//! A scripted model: at each step of a run but the last it has words counted, and then it answers.

use std::net::TcpStream;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockWriteGuard};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::bench::http::Connection;
use crate::bench::mock::{self, ANSWER, KEY, STREAM_HEAD, UNAUTHORIZED};

pub(super) const TOOL: &str = "words_count";
const ARGUMENTS: &str = r#"{"text":"the quick brown fox jumps over the lazy dog"}"#;
const WORDS: &str = "9";
const SUMMARY: &str = "The user asks what holds a table together. Words were counted each time.";

pub(super) struct Upstream {
    pub(super) origin: String,
    script: Arc<Script>,
}

/// What the model has been asked.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) steps: usize,
    /// Of the steps' requests.
    pub(super) bytes: usize,
    pub(super) summaries: usize,
    /// Spent on making the replies.
    pub(super) busy: Duration,
}

impl Upstream {
    pub(super) fn start(steps: usize) -> Result<Self> {
        let script = Arc::new(Script {
            answer: mock::answer_deltas().concat(),
            gates: (0..steps).map(|_| Gate::default()).collect(),
            calls: AtomicUsize::new(0),
            tally: Mutex::default(),
        });
        Ok(Self { origin: mock::listen(&script, Script::serve)?, script })
    }

    pub(super) fn steps(&self) -> usize {
        self.script.gates.len()
    }

    /// Since it was last taken.
    pub(super) fn take_tally(&self) -> Tally {
        std::mem::take(&mut self.script.tally.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(super) fn summaries(&self) -> usize {
        self.script.tally.lock().unwrap_or_else(PoisonError::into_inner).summaries
    }

    /// Until this is dropped, the stream of that step, counted from 1, stops short of its end.
    pub(super) fn hold(&self, step: usize) -> Hold<'_> {
        let Gate { lock, arrived } = &self.script.gates[step - 1];
        let guard = lock.write().unwrap_or_else(PoisonError::into_inner);
        arrived.store(0, Relaxed);
        Hold { arrived, _guard: guard }
    }
}

pub(super) struct Hold<'a> {
    arrived: &'a AtomicUsize,
    _guard: RwLockWriteGuard<'a, ()>,
}

impl Hold<'_> {
    pub(super) fn streams(&self) -> usize {
        self.arrived.load(Relaxed)
    }
}

#[derive(Default)]
struct Gate {
    lock: RwLock<()>,
    arrived: AtomicUsize,
}

struct Script {
    answer: String,
    /// One for each step.
    gates: Vec<Gate>,
    calls: AtomicUsize,
    tally: Mutex<Tally>,
}

enum Reply<'a> {
    Whole(String),
    Stream { start: String, gate: &'a Gate, end: String },
}

impl Script {
    fn serve(&self, stream: TcpStream) -> Result<()> {
        let mut connection = Connection::accepted(stream)?;
        loop {
            let (head, body) = connection.receive()?;
            match self.reply(&head, &body) {
                Ok(Reply::Whole(reply)) => connection.send(&reply)?,
                Ok(Reply::Stream { start, gate, end }) => {
                    connection.send(&start)?;
                    gate.arrived.fetch_add(1, Relaxed);
                    drop(gate.lock.read());
                    connection.send(&end)?;
                }
                Err(error) => {
                    let body = json!({"error": {"message": format!("{error:#}")}});
                    connection.send(&mock::json_reply("400 Bad Request", &body.to_string()))?;
                }
            }
        }
    }

    fn reply(&self, head: &str, body: &str) -> Result<Reply<'_>> {
        let start = Instant::now();
        if !head.contains(KEY) {
            return Ok(Reply::Whole(UNAUTHORIZED.to_owned()));
        }
        let (request, tokens): (Value, _) = (serde_json::from_str(body)?, body.len() / 4);
        let is_step = request.get("tools").is_some();
        let reply = if is_step {
            self.step(&request, tokens)?
        } else {
            let summary = json!({"role": "assistant", "content": SUMMARY});
            Reply::Whole(mock::whole(summary, "stop", tokens))
        };

        let mut tally = self.tally.lock().unwrap_or_else(PoisonError::into_inner);
        if is_step {
            tally.steps += 1;
            tally.bytes += body.len();
        } else {
            tally.summaries += 1;
        }
        tally.busy += start.elapsed();
        Ok(reply)
    }

    fn step(&self, request: &Value, tokens: usize) -> Result<Reply<'_>> {
        let step = steps_taken(request)? + 1;
        let gate = self.gates.get(step - 1).context("a step too many")?;
        let is_last = step == self.gates.len();
        let (message, finish) = if is_last {
            (json!({"role": "assistant", "content": ANSWER}), "stop")
        } else {
            let id = format!("call_{:08}_{step}", self.calls.fetch_add(1, Relaxed));
            let function = json!({"name": TOOL, "arguments": ARGUMENTS});
            let call = json!({"index": 0, "id": id, "type": "function", "function": function});
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        };
        if request["stream"] != true {
            return Ok(Reply::Whole(mock::whole(message, finish, tokens)));
        }
        let deltas = if is_last { &self.answer } else { &mock::delta(message, None) };
        let start = format!("{STREAM_HEAD}{deltas}");
        Ok(Reply::Stream { start, gate, end: mock::stream_end(finish, tokens) })
    }
}

/// From the id of the last call, since a summary may have replaced the earlier ones.
fn steps_taken(request: &Value) -> Result<usize> {
    let last = request["messages"].as_array().and_then(|it| it.last()).context("no messages")?;
    let Some(id) = last["tool_call_id"].as_str() else { return Ok(0) };
    ensure!(last["content"] == WORDS, "a wrong result: {last}");
    Ok(id.rsplit('_').next().unwrap_or(id).parse()?)
}
