//! One run at a time, beside the same run in the OpenAI Agents SDK.

use std::io::{BufRead as _, BufReader, Write as _};
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::client::{Client, QUESTION};
use super::upstream::Upstream;
use super::{INSTRUCTIONS, STEPS, host_with_agent};
use crate::bench::mock::{ANSWER, KEY};
use crate::bench::report::{Report, Target};
use crate::bench::{Comparison, median};
use crate::host::Host;
use crate::process::CommandExt as _;
use crate::scripts::Scripts;
use crate::workspace::Workspace;

const NAME: &str = "a five-step run against the Agents SDK, median µs";
const BATCH: usize = 101;

pub(super) fn measure(workspace: &Workspace, report: &mut Report) -> Result<()> {
    let upstream = Upstream::start(STEPS)?;
    let host = host_with_agent(workspace, &upstream, &[])?;
    let mut sdk = Scripts::install(workspace, "tests/bench/agents")?
        .command("python")
        .args(["baseline.py", &format!("{}/v1", upstream.origin), KEY])
        .args([INSTRUCTIONS, QUESTION, ANSWER])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .start()?;
    let mut orders = sdk.0.stdin.take().context("no input")?;
    let mut medians = BufReader::new(sdk.0.stdout.take().context("no output")?).lines();

    let checked = |microseconds: f64| {
        let tally = upstream.take_tally();
        let requests = tally.steps + tally.summaries;
        ensure!(requests == BATCH * STEPS, "{BATCH} runs made {requests} requests");
        Ok(microseconds)
    };
    let figures = Comparison::measure(
        NAME,
        || checked(median_microseconds(&host)?),
        || {
            writeln!(orders, "{BATCH}")?;
            checked(medians.next().context("the baseline has ended")??.parse()?)
        },
    )?;
    report.relative(NAME, figures, Target::AtMost(1.0));
    Ok(())
}

fn median_microseconds(host: &Host) -> Result<f64> {
    let mut client = Client::of(host)?;
    let one_run = |_| {
        let start = Instant::now();
        let thread = client.begin()?;
        client.follow(&thread, 0)?.completion(STEPS)?;
        Ok(start.elapsed().as_secs_f64() * 1e6)
    };
    (0..BATCH).map(one_run).collect::<Result<_>>().map(median)
}
