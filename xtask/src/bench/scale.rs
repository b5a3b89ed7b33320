//! A host with very many plugins and workspaces, beside one with a single plugin.
//! docs/performance.md has the method.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use super::http::{Connection, request};
use super::report::{Report, Target};
use super::wrk::Wrk;
use super::{Comparison, median, words};
use crate::host::Host;
use crate::process::wait_for;
use crate::workspace::Workspace;

const PLUGINS: usize = 1000;
const WORKSPACES: usize = 10_000;
/// Twice the default of `--keep-code`, and a little more.
const UNLOADING: Duration = Duration::from_secs(130);
const WOKEN: usize = 101;

pub(super) fn run(workspace: &Workspace) -> Result<()> {
    let wrk = Wrk::find(workspace)?;
    let component = workspace.fixture("word-count")?;
    let start = |name| -> Result<Host> {
        let host = Host::start(workspace, workspace.release_host()?, name)?;
        host.add_plugin(words::PLUGIN, &component).map(|()| host)
    };
    let (mut full, mut empty) = (start("bench-scale-full")?, start("bench-scale-empty")?);
    fill(&full, &fs::read(&component)?)?;

    let mut report = Report::default();
    eprintln!("waiting for the plugins to become idle");
    let none_left = || Ok((full.process.mapped_files(".cwasm")? == 0).then_some(()));
    let _ = wait_for("idle code to be unloaded", UNLOADING, none_left);
    let left = full.process.mapped_files(".cwasm")? as f64;
    report.absolute("idle plugins whose code is in memory", left, Target::AtMost(0.0));

    let milliseconds = |host: &mut Host| {
        let took = host.restart()?;
        words::post(host).once(&mut Connection::to(host)?)?;
        Ok(took.as_secs_f64() * 1e3)
    };
    let name = "a start, until /readyz answers, ms";
    let starts = Comparison::measure(name, || milliseconds(&mut full), || milliseconds(&mut empty));
    report.relative(name, starts?, Target::AtMost(2.0));

    let rate = |host: &Host| wrk.requests_per_second(&host.url, &words::post(host));
    let name = "calls, requests/s";
    let rates = Comparison::measure(name, || rate(&full), || rate(&empty))?;
    report.relative(name, rates, Target::AtLeast(0.9));

    report.aside("the first call of an idle plugin, median µs", first_calls(&full)?);
    report.aside("the full host, MB resident", full.process.resident_bytes()? as f64 / 1e6);
    report.aside("the empty host, MB resident", empty.process.resident_bytes()? as f64 / 1e6);
    report.finish()
}

/// Each plugin has a digest of its own, and each workspace enables one.
fn fill(host: &Host, component: &[u8]) -> Result<()> {
    let (mut connection, admin) = (Connection::to(host)?, host.admin_token()?);
    let mut post = |path: &str, body: &[u8]| {
        connection.exchange(&format!("POST {path}"), &admin, body).map(drop)
    };
    eprintln!("installing {PLUGINS} plugins");
    for number in 0..PLUGINS {
        let name = format!("plugin-{number}");
        let length = name.len() as u8;
        let custom_section = [&[0, length + 1, length], name.as_bytes()].concat();
        post(&format!("/v1/plugins?name={name}"), &[component, &custom_section].concat())?;
    }
    eprintln!("creating {WORKSPACES} workspaces");
    for number in 0..WORKSPACES {
        let plugin = format!("plugin-{}", number % PLUGINS);
        let new = json!({"name": format!("place-{number}"), "plugins": {plugin: {}}});
        post("/v1/workspaces", new.to_string().as_bytes())?;
    }
    Ok(())
}

fn first_calls(host: &Host) -> Result<f64> {
    let (mut connection, admin) = (Connection::to(host)?, host.admin_token()?);
    let first_call = |number| {
        let line = format!("POST /v1/workspaces/place-{number}/tools/plugin-{number}_count");
        let call = request(&line, &admin, &words::arguments().to_string());
        let began = Instant::now();
        let reply = connection.ask(&call)?;
        ensure!(reply.ends_with(&words::answer().to_string()), "a wrong reply: {reply}");
        Ok(began.elapsed().as_secs_f64() * 1e6)
    };
    (0..WOKEN).map(first_call).collect::<Result<_>>().map(median)
}
