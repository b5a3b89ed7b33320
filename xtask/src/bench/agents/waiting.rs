//! What runs add to the host's memory while they wait for approval.

use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

use super::client::Client;
use super::upstream::{TOOL, Upstream};
use super::{host_with_agent, megabytes};
use crate::bench::report::{Report, Target};
use crate::bench::{RUNS, median};
use crate::host::Host;
use crate::process::CommandExt as _;
use crate::workspace::Workspace;

const COUNT: usize = 10_000;
/// Runs that wait, are approved and end before the first reading. They load the code, and fill
/// the pools of instances and connections.
const WARM_UP: usize = 1000;
/// Of those that have waited through the restart, every so many are approved and have to end.
const APPROVED_ONE_IN: usize = 100;
const CLIENTS: usize = 8;
const IDLE: Duration = Duration::from_secs(3);

pub(super) fn measure(workspace: &Workspace, report: &mut Report) -> Result<()> {
    let name = format!("{COUNT} runs waiting for approval, added MB PSS");
    eprintln!("{name}");
    // A call, and the answer.
    let upstream = Upstream::start(2)?;
    let (mut live, mut restarted) = (Vec::new(), Vec::new());
    for run in 1..=RUNS {
        let mut host = host_with_agent(workspace, &upstream, &[])?;
        host.tenon().args(["policy", "ask", TOOL]).read()?;
        let admin_token = host.tenon().args(["token", "create", "--role", "admin"]).read()?;
        let finish = |client: &mut Client, it: &Waiting| it.finish(client, &admin_token, &upstream);

        host.restart()?;
        let empty = when_idle(&host)?;
        in_parallel(&host, WARM_UP, |client, _| {
            Waiting::begin(client).and_then(|it| finish(client, &it))
        })?;
        let before = when_idle(&host)?;
        let waiting = in_parallel(&host, COUNT, |client, _| Waiting::begin(client))?;
        let after = when_idle(&host)?;
        host.restart()?;
        let full = when_idle(&host)?;

        in_parallel(&host, COUNT, |client, n| {
            let thread = client.thread(&waiting[n].thread)?;
            ensure!(thread["run"]["status"] == "waiting", "it no longer waits: {thread}");
            if n % APPROVED_ONE_IN == 0 { finish(client, &waiting[n]) } else { Ok(()) }
        })?;
        eprintln!("  run {run}: live {before:.0} to {after:.0}, restarted {empty:.0} to {full:.0}");
        live.push(after - before);
        restarted.push(full - empty);
    }
    report.absolute(&name, median(live), Target::Under(20.0));
    report.aside("the same after a restart, against an empty host", median(restarted));
    Ok(())
}

struct Waiting {
    thread: String,
    approval: String,
    last_event: u64,
}

impl Waiting {
    fn begin(client: &mut Client) -> Result<Self> {
        let thread = client.begin()?;
        let mut events = client.follow(&thread, 0)?;
        Ok(Self { thread, approval: events.approval()?, last_event: events.last })
    }

    fn finish(&self, client: &mut Client, admin_token: &str, upstream: &Upstream) -> Result<()> {
        client.approve(&self.approval, admin_token)?;
        client.follow(&self.thread, self.last_event)?.completion(upstream.steps())
    }
}

fn when_idle(host: &Host) -> Result<f64> {
    thread::sleep(IDLE);
    megabytes(host)
}

/// Shares the numbers below `count` among the clients. The results are in no order.
fn in_parallel<T: Send>(
    host: &Host,
    count: usize,
    work: impl Fn(&mut Client, usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let share = |first: usize| -> Result<Vec<T>> {
        let mut client = Client::of(host)?;
        (first..count).step_by(CLIENTS).map(|n| work(&mut client, n)).collect()
    };
    thread::scope(|scope| {
        let clients: Vec<_> = (0..CLIENTS).map(|first| scope.spawn(move || share(first))).collect();
        let mut results = Vec::new();
        for client in clients {
            results.extend(client.join().map_err(|_| anyhow!("a client panicked"))??);
        }
        Ok(results)
    })
}
