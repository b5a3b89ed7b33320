//! What a service's storage costs. docs/performance.md has the method.

mod corpus;
mod read;
mod search;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::http::{self, Connection};
use super::report::Report;
use crate::workspace::Workspace;

const SERVICES: &str = "/v1/workspaces/default/services";

pub(super) fn run(workspace: &Workspace) -> Result<()> {
    let mut report = Report::default();
    read::measure(workspace, &mut report)?;
    search::measure(workspace, &mut report)?;
    report.finish()
}

/// One connection to a service's methods.
struct Client {
    connection: Connection,
    methods: String,
    token: String,
}

impl Client {
    fn to(origin: &str, service: &str, token: &str) -> Result<Self> {
        let methods = format!("{SERVICES}/{service}/methods");
        Ok(Self { connection: Connection::at(origin)?, methods, token: token.into() })
    }

    /// Gives the method's result.
    fn call(&mut self, method: &str, arguments: &Value) -> Result<Value> {
        let line = format!("POST {}/{method}", self.methods);
        self.connection.send(&http::request(&line, &self.token, &arguments.to_string()))?;
        let (head, body) = self.connection.receive()?;
        ensure!(head.starts_with("HTTP/1.1 200"), "a wrong reply: {head}{body}");
        Ok(serde_json::from_str::<Value>(&body)?["result"].take())
    }
}
