//! A mock of OpenAI's Chat Completions. It shares the cores with what is measured, so it parses
//! next to nothing and writes replies that were made beforehand.

use std::io::{Read as _, Write as _};
use std::net::TcpStream;
use std::sync::{Arc, PoisonError, RwLock, RwLockWriteGuard};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::bench::mock::{self, ANSWER, KEY, STREAM_HEAD, UNAUTHORIZED};

const PROMPT_TOKENS: usize = 25;

pub(super) struct Upstream {
    origin: String,
    replies: Arc<Replies>,
}

impl Upstream {
    pub(super) fn start() -> Result<Self> {
        let replies = Arc::new(Replies::new());
        Ok(Self { origin: mock::listen(&replies, Replies::serve)?, replies })
    }

    pub(super) fn origin(&self) -> String {
        self.origin.clone()
    }

    pub(super) fn base_url(&self) -> String {
        format!("{}/v1", self.origin)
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
        let mut start = mock::answer_deltas();
        let last_word = start.pop().unwrap_or_default();
        Self {
            whole: mock::whole(message, "stop", PROMPT_TOKENS),
            stream_start: format!("{STREAM_HEAD}{}", start.concat()),
            stream_end: last_word + &mock::stream_end("stop", PROMPT_TOKENS),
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
