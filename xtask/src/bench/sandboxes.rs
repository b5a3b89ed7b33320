//! One line of code through a tool, beside starting a program for it. docs/performance.md has the method.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::http::{Connection, request};
use super::report::{Report, Target};
use super::{Comparison, timing};
use crate::host::Host;
use crate::node;
use crate::process::{CommandExt as _, require};
use crate::scripts::copy_folder;
use crate::workspace::Workspace;

const RUN: Duration = Duration::from_secs(2);
const JAVASCRIPT: &str = "console.log(6 * 7)";
const PYTHON: &str = "print(6 * 7)";
const SHELL: &str = "echo $((6 * 7))";
const ANSWER: &str = "42";
const BARE_SANDBOX: &str = "--unshare-all --ro-bind / / --proc /proc --dev /dev sh -c";

pub(super) fn run(workspace: &Workspace) -> Result<()> {
    require("bwrap", "install bubblewrap 0.8 or later")?;
    let host = Host::start(workspace, workspace.release_host()?, "bench-sandboxes")?;
    let project = tempfile::tempdir()?;
    host.add_plugin("python", &python_driver(workspace, &host, project.path())?)?;
    for plugin in ["run-python", "bubblewrap", "shell"] {
        host.tenon().args(["enable", plugin, "--yes"]).read()?;
    }

    let mut report = Report::default();
    let mut compare = |name, tool, arguments: Value, baseline: &mut Command, target| {
        let line = format!("POST /v1/workspaces/default/tools/{tool}");
        let call = request(&line, &host.token, &arguments.to_string());
        let through_tenon = || {
            let mut connection = Connection::to(&host)?;
            median_microseconds(|| printed_by(&mut connection, &call))
        };
        Comparison::measure(name, through_tenon, || median_microseconds(|| baseline.read()))
            .map(|figures| report.relative(name, figures, target))
    };
    compare(
        "run-js against `node -e`, median µs",
        "run-js_run",
        json!({"code": JAVASCRIPT}),
        // Reading extra certificates would more than double its start.
        Command::new(node(workspace)?).env_remove("NODE_EXTRA_CA_CERTS").args(["-e", JAVASCRIPT]),
        Target::AtMost(0.1),
    )?;
    compare(
        "run-python against `python3 -c`, median µs",
        "run-python_run",
        json!({"code": PYTHON}),
        Command::new(python()?).args(["-c", PYTHON]),
        Target::AtMost(0.333),
    )?;
    compare(
        "a warm bubblewrap exec against `bwrap`, median µs",
        "shell_run",
        json!({"command": SHELL}),
        Command::new("bwrap").args(BARE_SANDBOX.split(' ')).arg(SHELL),
        Target::AtMost(2.0),
    )?;
    report.finish()
}

fn python_driver(workspace: &Workspace, host: &Host, folder: &Path) -> Result<PathBuf> {
    let project = folder.join("python");
    copy_folder(&workspace.root.join("plugins/sandboxes/python"), &project)?;
    host.tenon().args(["plugin", "build"]).arg(&project).run()?;
    Ok(project.join("python.wasm"))
}

/// The system's own if there is one. conda-forge's takes three times as long to start.
fn node(workspace: &Workspace) -> Result<PathBuf> {
    let system = PathBuf::from("/usr/bin/node");
    if system.exists() {
        return Ok(system);
    }
    Ok(node::provide(&workspace.tools())?.unwrap_or_default().join("node"))
}

/// The system's own if there is one. Others on the `PATH` may be a version manager's slow scripts.
fn python() -> Result<PathBuf> {
    let system = PathBuf::from("/usr/bin/python3");
    if system.exists() {
        return Ok(system);
    }
    Ok(Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).read()?.into())
}

fn printed_by(connection: &mut Connection, call: &str) -> Result<String> {
    connection.send(call)?;
    let reply: Value = serde_json::from_str(&connection.receive()?.1)?;
    ensure!(reply["result"]["exit_code"] == 0, "a wrong reply: {reply}");
    Ok(reply["result"]["stdout"].as_str().unwrap_or_default().into())
}

fn median_microseconds(mut once: impl FnMut() -> Result<String>) -> Result<f64> {
    timing::median_microseconds(RUN, || {
        let (printed, took) = timing::timed(&mut once)?;
        ensure!(printed.trim() == ANSWER, "a wrong answer: {printed}");
        Ok(took)
    })
}
