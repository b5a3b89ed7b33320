//! A mock of OpenAI's Chat Completions. It shares the cores with what is measured, so it parses
//! next to nothing and writes replies that were made beforehand.

use std::io::{Read as _, Write as _};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, PoisonError, RwLock, RwLockWriteGuard};
use std::thread;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

pub(super) const KEY: &str = "key-of-the-mock-upstream";
pub(super) const ANSWER: &str =
    "A tenon on the end of each rail fits a mortise in the leg, and glue or a peg keeps it there.";

const OK: &str = "HTTP/1.1 200 OK\r\n";
const UNAUTHORIZED: &str = "HTTP/1.1 401 Unauthorized\r\ncontent-length: 0\r\n\r\n";

pub(super) struct Upstream {
    address: SocketAddr,
    replies: Arc<Replies>,
}

impl Upstream {
    pub(super) fn start() -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let upstream = Self { address: listener.local_addr()?, replies: Arc::new(Replies::new()) };
        let replies = Arc::downgrade(&upstream.replies);
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let Some(replies) = replies.upgrade() else { return };
                // An error here is the client's to report.
                thread::spawn(move || replies.serve(connection));
            }
        });
        Ok(upstream)
    }

    pub(super) fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    pub(super) fn base_url(&self) -> String {
        format!("{}/v1", self.origin())
    }

    /// Until this is dropped, every stream stops short of its last word.
    pub(super) fn hold_streams(&self) -> RwLockWriteGuard<'_, ()> {
        self.replies.gate.write().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Replies {
    whole: String,
    stream_start: String,
    stream_end: String,
    gate: RwLock<()>,
}

impl Replies {
    fn new() -> Self {
        let message = json!({"role": "assistant", "content": ANSWER});
        let choice = json!({"index": 0, "message": message, "finish_reason": "stop"});
        let body = envelope("chat.completion", json!([choice]), usage());
        let length = body.len();

        let delta = |delta: Value, finish: Option<&str>| {
            let choice = json!({"index": 0, "delta": delta, "finish_reason": finish});
            event(&envelope("chat.completion.chunk", json!([choice]), Value::Null))
        };
        let mut start = vec![delta(json!({"role": "assistant"}), None)];
        start.extend(ANSWER.split_inclusive(' ').map(|word| delta(json!({"content": word}), None)));
        let mut end = start.split_off(start.len() - 1);
        end.push(delta(json!({}), Some("stop")));
        end.push(event(&envelope("chat.completion.chunk", json!([]), usage())));
        end.push(event("[DONE]"));

        Self {
            whole: format!(
                "{OK}content-type: application/json\r\ncontent-length: {length}\r\n\r\n{body}"
            ),
            stream_start: format!(
                "{OK}content-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n{}",
                start.concat()
            ),
            stream_end: end.concat() + "0\r\n\r\n",
            gate: RwLock::new(()),
        }
    }

    fn serve(&self, mut connection: TcpStream) -> Result<()> {
        connection.set_nodelay(true)?;
        let mut buffer = vec![0; 8192];
        loop {
            let request = read_request(&mut connection, &mut buffer)?;
            if !request.contains(KEY) {
                connection.write_all(UNAUTHORIZED.as_bytes())?;
            } else if request.contains(r#""stream":true"#) {
                connection.write_all(self.stream_start.as_bytes())?;
                drop(self.gate.read());
                connection.write_all(self.stream_end.as_bytes())?;
            } else {
                connection.write_all(self.whole.as_bytes())?;
            }
        }
    }
}

/// Every client here writes its small body at once, so the closing brace marks the end. Looking
/// for the length would cost an unoptimised build more than all the rest.
fn read_request<'a>(connection: &mut TcpStream, buffer: &'a mut [u8]) -> Result<&'a str> {
    let mut filled = 0;
    while !buffer[..filled].ends_with(b"}") {
        let count = connection.read(&mut buffer[filled..])?;
        ensure!(count > 0, "the client left");
        filled += count;
    }
    str::from_utf8(&buffer[..filled]).context("a request that is not text")
}

fn envelope(object: &str, choices: Value, usage: Value) -> String {
    json!({
        "id": "chatcmpl-mock",
        "object": object,
        "created": 1_700_000_000,
        "model": "gpt-4o-mini",
        "choices": choices,
        "usage": usage,
    })
    .to_string()
}

fn usage() -> Value {
    json!({"prompt_tokens": 25, "completion_tokens": 24, "total_tokens": 49})
}

/// A server-sent event, as one chunk of HTTP.
fn event(data: &str) -> String {
    let event = format!("data: {data}\n\n");
    format!("{:x}\r\n{event}\r\n", event.len())
}
