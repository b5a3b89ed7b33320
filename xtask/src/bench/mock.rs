//! The parts of a mock of OpenAI's Chat Completions.

use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use anyhow::Result;
use serde_json::{Value, json};

use crate::host::Host;
use crate::process::CommandExt as _;

/// What clients ask for, and the mock's id for it.
pub(super) const MODEL: &str = "gpt-4o-mini";
pub(super) const KEY: &str = "key-of-the-mock-upstream";
pub(super) const ANSWER: &str =
    "A tenon on the end of each rail fits a mortise in the leg, and glue or a peg keeps it there.";

pub(super) const UNAUTHORIZED: &str = "HTTP/1.1 401 Unauthorized\r\ncontent-length: 0\r\n\r\n";
pub(super) const STREAM_HEAD: &str =
    "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n";

/// Gives each connection a thread, for as long as `state` lives. Returns the origin.
pub(super) fn listen<T: Send + Sync + 'static>(
    state: &Arc<T>,
    serve: fn(&T, TcpStream) -> Result<()>,
) -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let (origin, state) = (format!("http://{}", listener.local_addr()?), Arc::downgrade(state));
    thread::spawn(move || {
        for connection in listener.incoming().flatten() {
            let Some(state) = state.upgrade() else { return };
            // An error here is the client's to report.
            thread::spawn(move || serve(&state, connection));
        }
    });
    Ok(origin)
}

/// Makes the mock at `origin` the host's [`MODEL`].
pub(super) fn add_model(host: &Host, origin: &str, options: &[&str]) -> Result<()> {
    host.set_secret("UPSTREAM_KEY", KEY, origin)?;
    host.tenon()
        .args(["model", "add", MODEL, "--provider", "openai", "--model", MODEL])
        .args(["--base-url", &format!("{origin}/v1"), "--secret", "UPSTREAM_KEY"])
        // LiteLLM knows this model's prices, and works out each call's cost too.
        .args(["--price", "input=0.15", "--price", "output=0.6"])
        .args(options)
        .read()
        .map(drop)
}

/// A reply that is not streamed, with its head.
pub(super) fn whole(message: Value, finish: &str, prompt_tokens: usize) -> String {
    let choice = json!({"index": 0, "message": message, "finish_reason": finish});
    json_reply("200 OK", &envelope("chat.completion", json!([choice]), usage(prompt_tokens)))
}

pub(super) fn json_reply(status: &str, body: &str) -> String {
    let headers = format!("content-type: application/json\r\ncontent-length: {}", body.len());
    format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n{body}")
}

pub(super) fn delta(delta: Value, finish: Option<&str>) -> String {
    let choice = json!({"index": 0, "delta": delta, "finish_reason": finish});
    event(&envelope("chat.completion.chunk", json!([choice]), Value::Null))
}

/// The deltas of [`ANSWER`], a word each.
pub(super) fn answer_deltas() -> Vec<String> {
    let words = ANSWER.split_inclusive(' ').map(|word| json!({"content": word}));
    [json!({"role": "assistant"})].into_iter().chain(words).map(|it| delta(it, None)).collect()
}

pub(super) fn stream_end(finish: &str, prompt_tokens: usize) -> String {
    let usage = event(&envelope("chat.completion.chunk", json!([]), usage(prompt_tokens)));
    delta(json!({}), Some(finish)) + &usage + &event("[DONE]") + "0\r\n\r\n"
}

fn envelope(object: &str, choices: Value, usage: Value) -> String {
    json!({
        "id": "chatcmpl-mock",
        "object": object,
        "created": 1_700_000_000,
        "model": MODEL,
        "choices": choices,
        "usage": usage,
    })
    .to_string()
}

fn usage(prompt: usize) -> Value {
    json!({"prompt_tokens": prompt, "completion_tokens": 24, "total_tokens": prompt + 24})
}

/// A server-sent event, as one chunk of HTTP.
fn event(data: &str) -> String {
    let event = format!("data: {data}\n\n");
    format!("{:x}\r\n{event}\r\n", event.len())
}
