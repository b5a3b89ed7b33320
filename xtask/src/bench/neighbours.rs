//! What one workspace's spinning guests cost another. docs/performance.md has the method.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::Comparison;
use super::http::{Connection, request};
use super::report::{Report, Target};
use crate::host::Host;
use crate::process::{CommandExt as _, wait_for};
use crate::workspace::Workspace;

const SPINNING: u64 = 64;
const RUN: Duration = Duration::from_secs(3);
/// Back to back, a stall would touch one request in many thousands, and stay out of the p99.
const PAUSE: Duration = Duration::from_millis(1);
const TEN_EPOCHS: Target = Target::AtMost(10_000.0);

pub(super) fn run(workspace: &Workspace) -> Result<()> {
    let (tenon, _) = workspace.release_host_and_bare()?;
    let host = Host::start(workspace, tenon, "bench-neighbours")?;
    host.add_plugin("words", &workspace.fixture("word-count")?)?;
    host.tenon().args(["plugin", "install"]).arg(workspace.fixture("probe")?).read()?;
    host.tenon().args(["workspace", "create", "busy"]).read()?;
    host.tenon().args(["enable", "probe", "-w", "busy"]).read()?;
    let token = host.tenon().args(["token", "create", "--role", "member", "-w", "busy"]).read()?;
    let spin = request("POST /v1/workspaces/busy/tools/probe_spin", &token, "{}");

    let call = request(
        "POST /v1/workspaces/default/tools/words_count",
        &host.token,
        r#"{"text":"a b c"}"#,
    );
    let mut report = Report::default();
    for (name, request, expected) in [
        ("another workspace's call, p99 µs", call, r#"{"result":3}"#),
        ("the health route, p99 µs", request("GET /healthz", "", ""), r#""status":"ok""#),
    ] {
        let quiet = || wait_for_spinning(&host, 0).and_then(|()| p99(&host, &request, expected));
        let beside_spinning = || {
            let start = |_| Connection::to(&host).and_then(|mut it| it.send(&spin).map(|()| it));
            let _spinning = (0..SPINNING).map(start).collect::<Result<Vec<_>>>()?;
            wait_for_spinning(&host, SPINNING)?;
            let figure = p99(&host, &request, expected)?;
            ensure!(spinning(&host)? == SPINNING, "some of the guests stopped spinning");
            Ok(figure)
        };
        report.beside(name, Comparison::measure(name, beside_spinning, quiet)?, TEN_EPOCHS);
    }
    report.finish()
}

fn spinning(host: &Host) -> Result<u64> {
    let usage: Value =
        serde_json::from_str(&host.tenon().args(["quota", "--json", "-w", "busy"]).read()?)?;
    usage["calls_running"].as_u64().context("no count of running calls")
}

fn wait_for_spinning(host: &Host, count: u64) -> Result<()> {
    let is_reached = || Ok((spinning(host)? == count).then_some(()));
    wait_for(&format!("{count} spinning calls"), Duration::from_secs(20), is_reached)
}

fn p99(host: &Host, request: &str, expected: &str) -> Result<f64> {
    let (mut connection, mut times, start) = (Connection::to(host)?, Vec::new(), Instant::now());
    while start.elapsed() < RUN {
        let sent = Instant::now();
        let reply = connection.ask(request)?;
        times.push(sent.elapsed());
        ensure!(reply.contains(expected), "a wrong reply: {reply}");
        std::thread::sleep(PAUSE);
    }
    times.sort();
    Ok(times[times.len() * 99 / 100].as_secs_f64() * 1e6)
}
