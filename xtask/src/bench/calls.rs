//! What a tool call costs: a word count through Tenon and through two baselines.
//! docs/performance.md has the method.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};

use super::Comparison;
use super::report::{Report, Target};
use super::stdio::Session;
use super::words::{self, answer};
use super::wrk::{Post, Wrk};
use crate::host::Host;
use crate::scripts::Scripts;
use crate::server::Server;
use crate::workspace::Workspace;

/// The newest that the baseline's SDK speaks.
const REVISION: &str = "2025-11-25";
/// How long the host has had nothing to do when it counts as idle.
const IDLE: Duration = Duration::from_secs(3);

pub(super) fn run(workspace: &Workspace) -> Result<()> {
    let wrk = Wrk::find(workspace)?;
    let sdk = Scripts::install(workspace, "tests/bench/sdk")?;
    let (tenon, bare) = workspace.release_host_and_bare()?;
    let component = workspace.fixture("word-count")?;
    let mut host = Host::start(workspace, tenon, "bench-calls")?;
    host.add_plugin(words::PLUGIN, &component)?;

    let fresh = idle_megabytes(&host)?;
    let rest = rest(&wrk, &host, Command::new(bare).arg(&component))?;
    let http = mcp_on_http(&wrk, &host, sdk.command("node").arg("http.ts"))?;
    let stdio = mcp_on_stdio(&host, sdk.command("node").arg("stdio.ts"))?;
    let used = idle_megabytes(&host)?;
    let own = host.process.anonymous_bytes()? as f64 / 1e6;
    let from_sdk = || first_answer(sdk.command("node").arg("stdio.ts"));
    let first = Comparison::measure(
        "first answer, µs",
        || first_answer(host.tenon().arg("mcp")),
        from_sdk,
    )?;
    host.process.terminate()?;
    let cold = Comparison::measure("the same with no host, µs", || from_no_host(&host), from_sdk)?;

    let mut report = Report::default();
    report.relative("REST against bare, requests/s", rest, Target::AtLeast(0.8));
    report.relative("MCP on HTTP against the SDK, requests/s", http, Target::AtLeast(12.0));
    report.relative("MCP on stdio against the SDK, median µs", stdio, Target::AtMost(1.0));
    report.relative("its first answer, µs", first, Target::Under(1.0));
    report.relative("the same with no host running, µs", cold, Target::Under(1.0));
    report.absolute("idle after the start, MB resident", fresh, Target::Under(100.0));
    report.absolute("idle after the load, MB resident", used, Target::Under(100.0));
    report.aside("of that, not pages of files", own);
    report.finish()
}

fn rest(wrk: &Wrk, host: &Host, bare: &mut Command) -> Result<Comparison> {
    compare_on_http("REST, requests/s", wrk, &words::post(host), host, bare)
}

fn mcp_on_http(wrk: &Wrk, host: &Host, sdk: &mut Command) -> Result<Comparison> {
    let post = Post {
        path: "/v1/workspaces/default/mcp".to_owned(),
        headers: vec![
            authorization(host),
            "Accept: application/json, text/event-stream".to_owned(),
            format!("MCP-Protocol-Version: {REVISION}"),
        ],
        body: json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call()}),
        expected: format!(r#""structuredContent":{}"#, answer()),
    };
    compare_on_http("MCP on HTTP, requests/s", wrk, &post, host, sdk)
}

fn mcp_on_stdio(host: &Host, sdk: &mut Command) -> Result<Comparison> {
    let mut tenon = Session::open(host.tenon().arg("mcp"), REVISION)?;
    let mut sdk = Session::open(sdk, REVISION)?;
    Comparison::measure(
        "MCP on stdio, median µs",
        || tenon.median_microseconds(&call(), &answer()),
        || sdk.median_microseconds(&call(), &answer()),
    )
}

/// From starting the server's command to the result of a call.
fn first_answer(server: &mut Command) -> Result<f64> {
    let began = Instant::now();
    let mut session = Session::open(server, REVISION)?;
    session.call(&call(), &answer())?;
    Ok(began.elapsed().as_secs_f64() * 1e6)
}

/// `tenon mcp` then starts a host, which is left to stop by itself.
fn from_no_host(host: &Host) -> Result<f64> {
    let microseconds = first_answer(host.tenon().arg("mcp").env("TENON_EXIT_WHEN_IDLE", "500ms"))?;
    host.wait_until_none_runs().map(|()| microseconds)
}

fn compare_on_http(
    what: &str,
    wrk: &Wrk,
    post: &Post,
    host: &Host,
    baseline: &mut Command,
) -> Result<Comparison> {
    let baseline = Server::announced_by(baseline)?;
    Comparison::measure(
        what,
        || wrk.requests_per_second(&host.url, post),
        || wrk.requests_per_second(&baseline.origin, post),
    )
}

fn idle_megabytes(host: &Host) -> Result<f64> {
    std::thread::sleep(IDLE);
    Ok(host.process.resident_bytes()? as f64 / 1e6)
}

fn authorization(host: &Host) -> String {
    format!("Authorization: Bearer {}", host.token)
}

fn call() -> Value {
    json!({"name": words::TOOL, "arguments": words::arguments()})
}
