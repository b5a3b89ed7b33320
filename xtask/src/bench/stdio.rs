//! The least MCP client that can time calls on stdio, so that the time is the server's.

use std::io::{BufRead as _, BufReader, Write as _};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::timing;
use crate::process::{Background, CommandExt as _};

const RUN: Duration = Duration::from_secs(3);

pub(super) struct Session {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    last_id: u64,
    _server: Background,
}

impl Session {
    pub(super) fn open(server: &mut Command, revision: &str) -> Result<Self> {
        let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).start()?;
        let mut session = Self {
            input: server.0.stdin.take().context("no standard input")?,
            output: BufReader::new(server.0.stdout.take().context("no standard output")?),
            last_id: 0,
            _server: server,
        };
        let hello = json!({
            "protocolVersion": revision,
            "capabilities": {},
            "clientInfo": {"name": "bench", "version": "0"},
        });
        session.request("initialize", &hello)?;
        let initialized = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        session.input.write_all(format!("{initialized}\n").as_bytes())?;
        Ok(session)
    }

    /// Repeats `call`, one at a time. Each must give `expected` as its structured result.
    pub(super) fn median_microseconds(&mut self, call: &Value, expected: &Value) -> Result<f64> {
        timing::median_microseconds(RUN, || self.call(call, expected))
    }

    pub(super) fn call(&mut self, call: &Value, expected: &Value) -> Result<Duration> {
        let (result, took) = self.request("tools/call", call)?;
        ensure!(result["structuredContent"] == *expected, "a wrong result: {result}");
        Ok(took)
    }

    /// The result, and the time from writing the request to reading the reply.
    fn request(&mut self, method: &str, params: &Value) -> Result<(Value, Duration)> {
        self.last_id += 1;
        let id = self.last_id;
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        let (request, mut line) = (format!("{request}\n"), String::new());

        let start = Instant::now();
        self.input.write_all(request.as_bytes())?;
        self.output.read_line(&mut line)?;
        let took = start.elapsed();

        ensure!(!line.is_empty(), "the server ended before it answered `{method}`");
        let mut reply: Value = serde_json::from_str(&line)?;
        ensure!(reply["id"] == id && reply["result"].is_object(), "a wrong reply: {line}");
        Ok((reply["result"].take(), took))
    }
}
