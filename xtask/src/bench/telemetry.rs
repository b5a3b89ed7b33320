//! The `telemetry` service, beside a row for each reading. docs/performance.md has the method.

use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use super::Comparison;
use super::crowd::Crowd;
use super::report::{Report, Target};
use crate::host::Host;
use crate::process::CommandExt as _;
use crate::server::Server;
use crate::workspace::Workspace;

const DEVICES: u32 = 16;
const BATCHES: [u32; 2] = [500, 50];

pub(super) fn run(workspace: &Workspace) -> Result<()> {
    let ((tenon, bare), mut report) = (workspace.release_host_and_bare()?, Report::default());
    for batch in BATCHES {
        let host = Host::start(workspace, tenon.clone(), "bench-telemetry")?;
        host.tenon().args(["enable", "telemetry"]).read()?;
        let folder = TempDir::with_prefix_in("data-", workspace.tools())?;
        let bare = Server::announced_by(
            Command::new(&bare).arg(workspace.fixture("word-count")?).arg(folder.path()),
        )?;
        let crowd = Crowd::of(workspace.release_crowd()?, &host, &[])?;
        let rate = |crowd: &Crowd, what| Ok(crowd.run(what, DEVICES, batch, ["per_second"])?[0]);
        let name = format!("readings a second, in batches of {batch}");
        let rates = Comparison::measure(
            &name,
            || rate(&crowd, "readings"),
            || rate(&crowd.at(&bare.origin), "rows"),
        )?;
        report.relative(&name, rates, Target::AtLeast(2.0));
    }
    report.finish()
}
