//! What durable runs cost in time and memory. docs/performance.md has the method.

mod at_once;
mod client;
mod five_steps;
mod long_thread;
mod upstream;
mod waiting;

use anyhow::Result;
use serde_json::json;

use self::client::{AGENT, Client};
use self::upstream::{TOOL, Upstream};
use super::mock::{self, MODEL};
use super::report::Report;
use crate::host::Host;
use crate::workspace::Workspace;

const STEPS: usize = 5;
const INSTRUCTIONS: &str = "Count some words, and then answer in one sentence.";

pub(super) fn run(workspace: &Workspace) -> Result<()> {
    let mut report = Report::default();
    let figures = [five_steps::measure, at_once::measure, waiting::measure, long_thread::measure];
    // The table is worth having even if one of them fails.
    let outcomes = figures.map(|measure| {
        measure(workspace, &mut report).inspect_err(|error| eprintln!("error: {error:#}"))
    });
    let verdict = report.finish();
    outcomes.into_iter().collect::<Result<()>>().and(verdict)
}

/// A new host whose one agent has `upstream` for a model, with those options of `tenon model add`.
fn host_with_agent(workspace: &Workspace, upstream: &Upstream, options: &[&str]) -> Result<Host> {
    let host = Host::start(workspace, workspace.release_host()?, "bench-agents")?;
    host.add_plugin("words", &workspace.fixture("word-count")?)?;
    mock::add_model(&host, &upstream.origin, options)?;
    let agent =
        json!({"name": AGENT, "model": MODEL, "instructions": INSTRUCTIONS, "tools": [TOOL]});
    Client::of(&host)?.post("/agents", &agent)?;
    Ok(host)
}

fn megabytes(host: &Host) -> Result<f64> {
    Ok(host.process.proportional_bytes()? as f64 / 1e6)
}
