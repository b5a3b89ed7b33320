//! The host's peak memory while many runs are in flight together.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use super::client::Client;
use super::upstream::Upstream;
use super::{STEPS, host_with_agent, megabytes};
use crate::bench::report::{Report, Target};
use crate::bench::{RUNS, median};
use crate::host::Host;
use crate::process::{require_descriptors, wait_for};
use crate::workspace::Workspace;

const COUNT: usize = 1000;
const BETWEEN_READINGS: Duration = Duration::from_millis(50);
const PATIENCE: Duration = Duration::from_secs(300);

pub(super) fn measure(workspace: &Workspace, report: &mut Report) -> Result<()> {
    // A run takes two sockets here, as client and as mock, and two in the host.
    require_descriptors(2 * COUNT + 500)?;
    let upstream = Upstream::start(STEPS)?;
    let host = host_with_agent(workspace, &upstream, &[])?;
    let name = format!("{COUNT} runs at once, peak MB PSS");
    eprintln!("{name}");
    let mut peaks = Vec::new();
    for run in 1..=RUNS {
        let start = Instant::now();
        let peak = peak_during(&host, || run_together(&host, &upstream))?;
        eprintln!("  run {run}: Tenon {peak:.0}, in {:.1?}", start.elapsed());
        peaks.push(peak);
    }
    report.absolute(&name, median(peaks), Target::Under(1000.0));
    Ok(())
}

/// Gives the memory at the fullest of the moments when every run is in the middle of a reply.
fn run_together(host: &Host, upstream: &Upstream) -> Result<f64> {
    let holds = [1, STEPS].map(|step| upstream.hold(step));
    let mut client = Client::of(host)?;
    let begin = |_| client.begin().and_then(|thread| client.follow(&thread, 0));
    let runs = (0..COUNT).map(begin).collect::<Result<Vec<_>>>()?;
    let mut fullest = 0_f64;
    for hold in holds {
        let all_have_come = || Ok((hold.streams() >= COUNT).then_some(()));
        wait_for("all runs to be at the same step", PATIENCE, all_have_come)?;
        fullest = fullest.max(megabytes(host)?);
    }
    runs.into_iter().try_for_each(|mut events| events.completion(STEPS))?;
    Ok(fullest)
}

/// The highest of the readings taken meanwhile, and the one that `work` gives.
fn peak_during(host: &Host, work: impl FnOnce() -> Result<f64>) -> Result<f64> {
    let (working, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let watcher = scope.spawn(move || {
            let mut peak = 0_f64;
            while ended.recv_timeout(BETWEEN_READINGS) == Err(RecvTimeoutError::Timeout) {
                peak = peak.max(megabytes(host)?);
            }
            anyhow::Ok(peak)
        });
        let reading = work();
        drop(working);
        Ok(reading?.max(watcher.join().map_err(|_| anyhow!("the watcher panicked"))??))
    })
}
