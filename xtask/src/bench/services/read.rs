//! One document by its key, through the ledger fixture and on SurrealDB itself.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::json;
use tempfile::TempDir;

use super::{Client, SERVICES};
use crate::bench::report::{Report, Target};
use crate::bench::wrk::{Post, Wrk};
use crate::bench::{Comparison, timing};
use crate::host::Host;
use crate::process::CommandExt as _;
use crate::server::Server;
use crate::workspace::Workspace;

const ACCOUNTS: usize = 10_000;
/// So many are opened at once, and have the same points.
const BATCH: usize = 100;
const RUN: Duration = Duration::from_secs(3);

pub(super) fn measure(workspace: &Workspace, report: &mut Report) -> Result<()> {
    let wrk = Wrk::find(workspace)?;
    let (tenon, bare) = workspace.release_host_and_bare()?;
    let host = Host::start(workspace, tenon, "bench-services")?;
    host.add_plugin("ledger", &workspace.fixture("ledger")?)?;
    let folder = TempDir::with_prefix_in("data-", workspace.tools())?;
    let bare = Server::announced_by(
        Command::new(bare).arg(workspace.fixture("word-count")?).arg(folder.path()),
    )?;
    let admin = host.tenon().args(["token", "create", "--role", "admin"]).read()?;
    for origin in [&host.url, &bare.origin] {
        let mut client = Client::to(origin, "ledger", &admin)?;
        for first in (0..ACCOUNTS).step_by(BATCH) {
            let accounts = Vec::from_iter((first..first + BATCH).map(name));
            client.call("open", &json!({"accounts": accounts, "points": first}))?;
        }
    }

    let latency = |origin: &str, method: &str| {
        median_microseconds(&mut Client::to(origin, "ledger", &host.token)?, method)
    };
    let alone = Comparison::measure(
        "a read, median µs",
        || latency(&host.url, "balance"),
        || latency(&bare.origin, "balance"),
    )?;
    let post = Post {
        path: format!("{SERVICES}/ledger/methods/balance"),
        headers: vec![format!("Authorization: Bearer {}", host.token)],
        body: json!({"account": name(BATCH)}),
        expected: json!({"result": BATCH}).to_string(),
    };
    let cost = |origin: &str| Ok(1e6 / wrk.requests_per_second(origin, &post)?);
    let loaded =
        Comparison::measure("a read under load, µs", || cost(&host.url), || cost(&bare.origin))?;
    report.relative(
        "a read against SurrealDB and an instance, median µs",
        alone,
        Target::AtMost(2.0),
    );
    report.relative("the same under load, µs a read", loaded, Target::AtMost(2.0));
    let bare_read = latency(&bare.origin, "balance-with-no-instance")?;
    report.aside("the baseline with no instance, median µs", bare_read);
    Ok(())
}

fn name(number: usize) -> String {
    format!("account-{number}")
}

fn median_microseconds(client: &mut Client, method: &str) -> Result<f64> {
    let mut random = fastrand::Rng::with_seed(1);
    timing::median_microseconds(RUN, || {
        let number = random.usize(..ACCOUNTS);
        let arguments = json!({"account": name(number)});
        let (points, took) = timing::timed(|| client.call(method, &arguments))?;
        ensure!(points == number - number % BATCH, "account {number} does not have {points}");
        Ok(took)
    })
}
