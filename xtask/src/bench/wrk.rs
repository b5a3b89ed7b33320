//! HTTP load from wrk, with every reply checked by `tests/bench/post.lua`.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::http::Connection;
use super::timing;
use crate::process::{CommandExt as _, require};
use crate::workspace::Workspace;

const LATENCY_RUN: Duration = Duration::from_secs(1);

/// A request to repeat.
#[derive(Clone)]
pub(super) struct Post {
    pub(super) path: String,
    pub(super) headers: Vec<String>,
    pub(super) body: Value,
    /// What every reply must hold, beside the status 200.
    pub(super) expected: String,
}

impl Post {
    /// As wrk would send it to `origin`.
    pub(super) fn text(&self, origin: &str) -> String {
        let (host, body) = (origin.trim_start_matches("http://"), self.body.to_string());
        let mut head = vec![
            format!("POST {} HTTP/1.1", self.path),
            format!("Host: {host}"),
            "Content-Type: application/json".to_owned(),
            format!("Content-Length: {}", body.len()),
        ];
        head.extend_from_slice(&self.headers);
        format!("{}\r\n\r\n{body}", head.join("\r\n"))
    }

    pub(super) fn once(&self, connection: &mut Connection) -> Result<()> {
        self.check(&connection.ask(&self.text("localhost"))?)
    }

    /// Of one request at a time.
    pub(super) fn median_microseconds(&self, origin: &str) -> Result<f64> {
        let (mut connection, request) = (Connection::at(origin)?, self.text(origin));
        timing::median_microseconds(LATENCY_RUN, || {
            let (reply, took) = timing::timed(|| connection.ask(&request))?;
            self.check(&reply)?;
            Ok(took)
        })
    }

    fn check(&self, reply: &str) -> Result<()> {
        ensure!(reply.contains(&self.expected), "a wrong reply to {}: {reply}", self.path);
        Ok(())
    }
}

pub(super) struct Wrk {
    script: PathBuf,
}

impl Wrk {
    pub(super) fn find(workspace: &Workspace) -> Result<Self> {
        require("wrk", "install it with `apt install wrk` or `brew install wrk`")?;
        Ok(Self { script: workspace.root.join("tests/bench/post.lua") })
    }

    /// Fails on one wrong reply or broken connection: refusing is quicker than working.
    pub(super) fn requests_per_second(&self, origin: &str, post: &Post) -> Result<f64> {
        let output = Command::new("wrk")
            .args(["--threads=1", "--connections=32", "--duration=3s", "--script"])
            .arg(&self.script)
            .args(post.headers.iter().flat_map(|header| ["--header", header]))
            .arg(format!("{origin}{}", post.path))
            .args(["--", &post.body.to_string(), &post.expected])
            .read()?;
        let (_, outcome) = output.rsplit_once("outcome: ").context("wrk gave no outcome")?;
        let rate = outcome.parse::<f64>().ok().with_context(|| format!("{origin}: {outcome}"))?;
        ensure!(rate > 0.0, "{origin} answered no request");
        Ok(rate)
    }
}
