//! A model that does as it is told, and ways to talk to an agent.

use std::io::{BufRead, BufReader, Lines};
use std::ops::Deref;
use std::sync::Mutex;
use std::sync::mpsc::Receiver;

use reqwest::Method;
use reqwest::blocking::Response;
use serde_json::{Value, json};

use crate::harness::{Host, Received, Reply, Upstream, wait_for};
use crate::models::vendor::{add, delta, events, saying};

/// A host with the probe, the model `m`, and the agent `a`.
pub(crate) struct Stage {
    pub(crate) host: Host,
    requests: Mutex<Receiver<Received>>,
}

/// A thread's server-sent events.
pub(crate) struct Events(Lines<BufReader<Response>>);

/// A step in which the model calls one tool. A list of them calls several at once.
pub(crate) fn call(name: &str, arguments: Value) -> Value {
    json!({"name": name, "arguments": arguments})
}

/// A step is a text to say, a [`call`], or a list of calls. Each takes 1,000 tokens and gives 100.
pub(crate) fn reply(step: &Value) -> Vec<u8> {
    let calls = step.as_array().cloned().unwrap_or_else(|| vec![step.clone()]);
    let written = |(index, call): (usize, &Value)| {
        let arguments =
            call["arguments"].as_str().map_or_else(|| call["arguments"].to_string(), Into::into);
        json!({"index": index, "id": format!("call_{index}"), "function": {"name": call["name"], "arguments": arguments}})
    };
    let mut chunks = match step.as_str() {
        Some(text) => {
            text.split_inclusive(' ').map(|word| delta(json!({"content": word}), None)).collect()
        }
        None => vec![delta(
            json!({"tool_calls": Value::from_iter(calls.iter().enumerate().map(written))}),
            None,
        )],
    };
    chunks.push(delta(json!({}), Some("stop")));
    chunks.push(json!({"choices": [], "usage": {"prompt_tokens": 1000, "completion_tokens": 100}}));
    events(&chunks)
}

/// Takes the steps in the last message that is a JSON list, and then repeats the last that it was
/// told. What is not streamed is a request for a title or a summary.
pub(crate) fn obey(request: &Value) -> Vec<u8> {
    if request["stream"] != true {
        return saying("\"In brief.\"");
    }
    let messages = request["messages"].as_array().unwrap();
    let steps = |it: &Value| serde_json::from_str::<Vec<Value>>(it["content"].as_str()?).ok();
    let script = messages.iter().rposition(|it| it["role"] == "user" && steps(it).is_some());
    let step = script.and_then(|at| {
        let taken = messages[at..].iter().filter(|it| it["role"] == "assistant").count();
        steps(&messages[at])?.get(taken).cloned()
    });
    let last = &messages.last().unwrap()["content"];
    reply(
        &step.unwrap_or_else(|| {
            format!("Heard: {}", last.as_str().unwrap_or(&last.to_string())).into()
        }),
    )
}

impl Stage {
    /// `agent` has any fields of the agent beside its name and model.
    pub(crate) fn new(agent: Value) -> Self {
        Self::with(agent, "", obey)
    }

    /// `flags` are those of `model add`.
    pub(crate) fn with(
        agent: Value,
        flags: &str,
        answer: impl Fn(&Value) -> Vec<u8> + Send + Sync + 'static,
    ) -> Self {
        let (server, requests) =
            Upstream::recording(move |it| answer(&serde_json::from_slice(&it.body).unwrap()));
        Self { requests: requests.into(), ..Self::on(&server, agent, flags) }
    }

    pub(crate) fn on(server: &Upstream, agent: Value, flags: &str) -> Self {
        let stage =
            Self { host: Host::with_probe(""), requests: std::sync::mpsc::channel().1.into() };
        add(&stage, "m", "openai", server, flags);
        stage.add_agent("a", agent).result();
        stage
    }

    pub(crate) fn add_agent(&self, name: &str, more: Value) -> Reply {
        let mut agent = json!({"model": "m", "titles": false});
        agent.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.ask(Method::PUT, &format!("W/agents/{name}"), agent)
    }

    /// What the model has been sent since the last look.
    pub(crate) fn requests(&self) -> Vec<Value> {
        self.requests
            .lock()
            .unwrap()
            .try_iter()
            .map(|it| serde_json::from_slice(&it.body).unwrap())
            .collect()
    }

    pub(crate) fn ask(&self, method: Method, path: &str, body: Value) -> Reply {
        self.ask_as(&self.token, method, path, body)
    }

    pub(crate) fn ask_as(&self, token: &str, method: Method, path: &str, body: Value) -> Reply {
        Reply::to(self.anonymous(method, path).bearer_auth(token).json(&body))
    }

    /// The body of a request that has to succeed.
    #[track_caller]
    pub(crate) fn post(&self, path: &str, body: Value) -> Value {
        let reply = self.ask(Method::POST, path, body);
        reply.result();
        reply.body
    }

    /// Begins a thread of `a` with a text or a list of steps, and gives its path.
    #[track_caller]
    pub(crate) fn begin(&self, message: impl Into<Value>) -> String {
        path_of(
            &self.post("W/threads", json!({"agent": "a", "message": {"text": text_of(message)}})),
        )
    }

    #[track_caller]
    pub(crate) fn send(
        &self,
        thread: &str,
        message: impl Into<Value>,
        mode: Option<&str>,
    ) -> Value {
        self.post(&format!("{thread}/messages"), json!({"text": text_of(message), "mode": mode}))
    }

    /// Its run, once that has ended or waits, and no message is queued behind an ended one.
    pub(crate) fn settled(&self, thread: &str) -> Value {
        wait_for("the run to settle", || self.get(thread).body["run"]["status"] != "running");
        self.get(thread).body["run"].take()
    }

    /// What the agent has said last, in a run that has to complete.
    #[track_caller]
    pub(crate) fn answer(&self, thread: &str) -> String {
        let run = self.settled(thread);
        assert_eq!(run["status"], "completed", "{run}");
        self.pieces(thread, "text").pop().unwrap()["text"].as_str().unwrap().into()
    }

    pub(crate) fn log(&self, thread: &str) -> Vec<Value> {
        serde_json::from_value(self.get(&format!("{thread}/export")).body["events"].take()).unwrap()
    }

    pub(crate) fn events_of(&self, thread: &str, kind: &str) -> Vec<Value> {
        self.log(thread).into_iter().filter(|event| event["type"] == kind).collect()
    }

    pub(crate) fn pieces(&self, thread: &str, kind: &str) -> Vec<Value> {
        let messages = self.events_of(thread, "message");
        let pieces =
            messages.iter().flat_map(|event| event["message"]["parts"].as_array().unwrap());
        pieces.filter(|piece| piece["type"] == kind).cloned().collect()
    }

    /// Each as `status: text`. Every call has to have exactly one.
    #[track_caller]
    pub(crate) fn results(&self, thread: &str) -> Vec<String> {
        let results = self.pieces(thread, "tool_result");
        assert_eq!(results.len(), self.pieces(thread, "tool_call").len());
        results
            .iter()
            .map(|it| {
                format!("{}: {}", it["status"].as_str().unwrap(), it["text"].as_str().unwrap())
            })
            .collect()
    }

    pub(crate) fn follow(&self, token: &str, thread: &str, last_event: u64) -> Events {
        let request = self.anonymous(Method::GET, &format!("{thread}/events")).bearer_auth(token);
        Events(BufReader::new(request.header("last-event-id", last_event).send().unwrap()).lines())
    }
}

pub(crate) fn path_of(thread: &Value) -> String {
    format!("W/threads/{}", thread["id"].as_str().unwrap())
}

fn text_of(message: impl Into<Value>) -> String {
    let message = message.into();
    message.as_str().map_or_else(|| message.to_string(), Into::into)
}

impl Events {
    /// The data of the next event of this kind.
    pub(crate) fn until(&mut self, kind: &str) -> Value {
        self.find(|(name, _)| name == kind).unwrap().1
    }
}

impl Iterator for Events {
    type Item = (String, Value);

    fn next(&mut self) -> Option<Self::Item> {
        let mut lines = self.0.by_ref().map_while(Result::ok);
        let name = lines.find_map(|line| Some(line.strip_prefix("event: ")?.to_owned()))?;
        Some((name, lines.next()?.strip_prefix("data: ")?.parse().ok()?))
    }
}

impl Deref for Stage {
    type Target = Host;

    fn deref(&self) -> &Host {
        &self.host
    }
}
