//! Time and memory at a usual size, and at ten times that. docs/performance.md has the method.

mod cases;

use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

use self::cases::CASES;
use super::http::Connection;
use super::report::{Report, Target};
use super::{Comparison, median, timing, words};
use crate::host::Host;
use crate::process::CommandExt as _;
use crate::workspace::Workspace;

const RUN: Duration = Duration::from_secs(1);
const FEWEST_REQUESTS: usize = 3;

struct Case {
    name: &'static str,
    usual: usize,
    /// How much the work grows with ten times the size, with room for noise where it does not.
    growth: f64,
    /// Brings a host to that size.
    prepare: fn(&mut Client, usize) -> Result<Request>,
}

/// Checks its reply.
type Request = Box<dyn Fn(&mut Client) -> Result<()>>;

/// A member, in the workspace `default`.
struct Client<'a> {
    host: &'a Host,
    connection: Connection,
}

/// A host at one size.
struct Subject {
    host: Host,
    request: Request,
    added_kilobytes: Vec<f64>,
}

pub(super) fn run(workspace: &Workspace) -> Result<()> {
    let mut report = Report::default();
    for case in CASES {
        let mut large = Subject::new(workspace, case, 10 * case.usual)?;
        let mut usual = Subject::new(workspace, case, case.usual)?;
        let times = Comparison::measure(case.name, || large.measure(), || usual.measure())?;
        report.relative(&format!("{}, µs", case.name), times, Target::AtMost(case.growth));
        let [tenon, baseline] = [large, usual].map(|it| median(it.added_kilobytes[1..].into()));
        let memory = Comparison { tenon, baseline };
        report.relative("the same, added kB", memory, Target::AtMost(case.growth));
    }
    report.finish()
}

impl Subject {
    fn new(workspace: &Workspace, case: &Case, size: usize) -> Result<Self> {
        let host = Host::start(workspace, workspace.release_host()?, "bench-growth")?;
        host.add_plugin(words::PLUGIN, &workspace.fixture("word-count")?)?;
        host.tenon().args(["enable", "documents", "--allow-files", "read"]).read()?;
        let request = (case.prepare)(&mut Client::of(&host)?, size)?;
        Ok(Self { host, request, added_kilobytes: Vec::new() })
    }

    /// Gives the median µs of a request. A new process has no freed memory to use again.
    fn measure(&mut self) -> Result<f64> {
        self.host.restart()?;
        let mut client = Client::of(&self.host)?;
        std::thread::sleep(RUN);
        let before = self.host.process.reset_peak()?;
        (self.request)(&mut client)?;
        self.added_kilobytes
            .push(self.host.process.peak_bytes()?.saturating_sub(before) as f64 / 1e3);

        timing::median_of_at_least(FEWEST_REQUESTS, RUN, || {
            let ((), took) = timing::timed(|| (self.request)(&mut client))?;
            Ok(took)
        })
    }
}

impl<'a> Client<'a> {
    fn of(host: &'a Host) -> Result<Self> {
        Ok(Self { host, connection: Connection::to(host)? })
    }

    fn text(&mut self, method: &str, path: &str, body: &str) -> Result<String> {
        let line = format!("{method} /v1/workspaces/default/{path}");
        self.connection.exchange(&line, &self.host.token, body.as_bytes())
    }

    fn json(&mut self, method: &str, path: &str, body: &str) -> Result<Value> {
        Ok(serde_json::from_str(&self.text(method, path, body)?)?)
    }
}
