//! Devices on WebRTC. docs/performance.md has the method.

use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::crowd::Crowd;
use super::report::{Report, Target};
use super::{Comparison, RUNS, median};
use crate::host::Host;
use crate::process::{CommandExt as _, require_descriptors};
use crate::server::Server;
use crate::workspace::Workspace;

const PEERS: u32 = 1000;
/// A single peer at one a second would give no 99th percentile in a run.
const SINGLE_RATE: u32 = 20;
const VOICES: u32 = 50;
const THREE_FRAMES: f64 = 60.0;

pub(super) fn run(workspace: &Workspace) -> Result<()> {
    require_descriptors(2 * PEERS as usize)?;
    let program = workspace.release_crowd()?;
    let host = Host::start(workspace, workspace.release_host()?, "bench-peers")?;
    let models = Server::announced_by(Command::new(&program).arg("models"))?;
    host.add_plugin("words", &workspace.fixture("word-count")?)?;
    let url = format!("{}/v1", models.origin);
    host.tenon()
        .args("model add instant --provider openai --model instant --base-url".split(' '))
        .arg(url)
        .read()?;
    let agent =
        "agent create talker --model instant --no-titles --transcriber instant --speaker instant";
    host.tenon().args(agent.split(' ')).read()?;
    let crowd = Crowd::of(program, &host, &["--agent=talker", "--tool=words_count"])?;

    let mut report = Report::default();
    calls(&host, &crowd, &mut report)?;
    voices(&crowd, &mut report)?;
    report.finish()
}

fn calls(host: &Host, crowd: &Crowd, report: &mut Report) -> Result<()> {
    let (before, mut most) = (host.process.resident_bytes()?, 0);
    let held = || {
        thread::scope(|scope| {
            let run = scope.spawn(|| crowd.run("calls", PEERS, 1, ["p99"]));
            while !run.is_finished() {
                most = host.process.resident_bytes()?.max(most);
                thread::sleep(Duration::from_millis(500));
            }
            Ok(run.join().map_err(|_| anyhow!("the run has panicked"))??[0])
        })
    };
    let single = || Ok(crowd.run("calls", 1, SINGLE_RATE, ["p99"])?[0]);
    let p99 = Comparison::measure("a call's p99 among 1,000 peers, µs", held, single)?;
    report.relative("a call among 1,000 peers against one, p99 µs", p99, Target::AtMost(10.0));
    let each = most.saturating_sub(before) as f64 / 1000.0 / f64::from(PEERS);
    report.absolute("memory for each peer, kB", each, Target::Under(1000.0));
    Ok(())
}

fn voices(crowd: &Crowd, report: &mut Report) -> Result<()> {
    let (mut alone, mut together, mut late) = (Vec::new(), Vec::new(), 0.0);
    eprintln!("voice calls");
    for run in 1..=RUNS {
        let [single] = crowd.run("voices", 1, 1, ["wait"])?;
        let [wait, missed] = crowd.run("voices", VOICES, 2, ["wait", "late"])?;
        eprintln!("  run {run}: {single:.0} µs alone, {wait:.0} µs together, {missed} late");
        alone.push(single / 1000.0);
        together.push(wait / 1000.0);
        late += missed;
    }
    report.absolute("late frames in all runs of 50 voice calls", late, Target::AtMost(0.0));
    report.absolute(
        "end of speech to first audio, ms",
        median(alone),
        Target::AtMost(THREE_FRAMES),
    );
    report.aside("the same among 50 calls", median(together));
    Ok(())
}
