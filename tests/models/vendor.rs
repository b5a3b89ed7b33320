//! A vendor that answers from a script, and ways to ask the host.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, channel};

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Host, Received, Reply, Upstream, response};

pub(super) const CHAT: &str = "W/openai/chat/completions";

pub(super) struct Vendor {
    pub(super) server: Upstream,
    requests: Receiver<Received>,
}

impl Vendor {
    /// Gives each reply in turn, and the last from then on.
    pub(super) fn answering(replies: impl Into<Vec<Vec<u8>>>) -> Self {
        let (replies, turn) = (replies.into(), AtomicUsize::new(0));
        let next =
            move |_: &Received| replies[turn.fetch_add(1, SeqCst).min(replies.len() - 1)].clone();
        let (server, requests) = Upstream::recording(next);
        Self { server, requests }
    }

    pub(super) fn request(&self) -> Received {
        self.requests.try_recv().unwrap()
    }

    pub(super) fn body(&self) -> Value {
        serde_json::from_slice(&self.request().body).unwrap()
    }

    /// Since the last look.
    pub(super) fn count(&self) -> usize {
        self.requests.try_iter().count()
    }
}

/// A vendor that leaves each connection to the test, once it has read the request.
pub(crate) fn manual() -> (Upstream, Receiver<TcpStream>) {
    let (keep, kept) = channel();
    let server = Upstream::listen(move |stream| {
        let mut reader = BufReader::new(&stream);
        let head: Vec<String> =
            reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        match head.iter().find_map(|line| line.strip_prefix("content-length: ")) {
            Some(length) => reader.read_exact(&mut vec![0; length.parse().unwrap()])?,
            None => {
                while reader.by_ref().lines().next().transpose()?.is_some_and(|line| line != "0") {}
            }
        }
        keep.send(stream).map_err(std::io::Error::other)
    });
    (server, kept)
}

pub(crate) fn begin_stream(stream: &mut TcpStream, first: &[Value]) {
    let head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n";
    stream.write_all(format!("{head}{}", event_text(first)).as_bytes()).unwrap();
}

pub(crate) fn event_text(events: &[Value]) -> String {
    let named = |event: &Value| event["type"].as_str().map(|name| format!("event: {name}\n"));
    events
        .iter()
        .map(|event| format!("{}data: {event}\n\n", named(event).unwrap_or_default()))
        .collect()
}

pub(crate) fn events(events: &[Value]) -> Vec<u8> {
    response(200, &[("content-type", "text/event-stream")], event_text(events))
}

pub(super) fn object(status: u16, body: Value) -> Vec<u8> {
    response(status, &[("content-type", "application/json")], body.to_string())
}

pub(crate) fn delta(delta: Value, finish: Option<&str>) -> Value {
    json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})
}

/// With 1,000 tokens of input, of which 400 were cached, and 100 of output.
pub(crate) fn saying(text: &str) -> Vec<u8> {
    let usage = json!({"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 400}});
    let choice = json!({"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"});
    object(200, json!({"choices": [choice], "usage": usage}))
}

pub(crate) fn failing(status: u16, code: &str, headers: &[(&str, &str)]) -> Vec<u8> {
    response(status, headers, json!({"error": {"message": "no", "code": code}}).to_string())
}

pub(crate) fn add(host: &Host, name: &str, provider: &str, server: &Upstream, flags: &str) {
    let url = server.url(if provider.starts_with("openai") { "/v1" } else { "" });
    host.run(&format!(
        "model add {name} --provider {provider} --model id --base-url {url} {flags}"
    ))
    .ok();
}

/// A host whose model `m` is `vendor`'s.
pub(super) fn host_of(provider: &str, vendor: &Upstream, flags: &str) -> Host {
    let host = Host::start();
    add(&host, "m", provider, vendor, flags);
    host
}

/// A greeting to `m`, with `more` in place of any of its fields.
pub(super) fn greeting(more: Value) -> Value {
    let mut body = json!({"model": "m", "messages": [{"role": "user", "content": "Hi"}]});
    body.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    body
}

pub(crate) fn post(host: &Host, path: &str, body: &Value) -> Reply {
    Reply::to(host.request(Method::POST, path).json(body))
}

pub(super) fn chat(host: &Host, more: Value) -> Reply {
    post(host, CHAT, &greeting(more))
}

#[track_caller]
pub(crate) fn text(reply: &Reply) -> &str {
    reply.body["choices"][0]["message"]["content"].as_str().expect(&reply.text)
}

pub(crate) fn chunks(reply: &Reply) -> Vec<Value> {
    reply.text.lines().filter_map(|line| line.strip_prefix("data: ")?.parse().ok()).collect()
}
