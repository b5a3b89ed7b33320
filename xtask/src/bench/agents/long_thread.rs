//! A step in a long thread beside one in a short thread, while summaries bound what both send.

use std::time::Instant;

use anyhow::{Result, bail, ensure};

use super::client::{Client, Events};
use super::upstream::Upstream;
use super::{STEPS, host_with_agent};
use crate::bench::Comparison;
use crate::bench::report::{Report, Target};
use crate::host::Host;
use crate::workspace::Workspace;

const NAME: &str = "a step in a thread ten times as long, mean µs";
const CONTEXT_TOKENS: &str = "4096";
/// In turns. The short thread is never longer, and the long one never shorter than ten times this.
const SHORT: usize = 120;
const BEFORE_TIMING: usize = SHORT / 2;
const FEWEST_TIMED: usize = SHORT / 4;
/// How far the mean sizes of the requests may be apart.
const TOLERANCE: f64 = 0.05;

pub(super) fn measure(workspace: &Workspace, report: &mut Report) -> Result<()> {
    let upstream = Upstream::start(STEPS)?;
    let host = host_with_agent(workspace, &upstream, &["--context", CONTEXT_TOKENS])?;
    let mut long = Thread::of_length(&host, 10 * SHORT)?;
    let (mut long_sizes, mut short_sizes) = (Vec::new(), Vec::new());
    let figures = Comparison::measure(
        NAME,
        || long.time_steps(&upstream, &mut long_sizes),
        || {
            let mut short = Thread::of_length(&host, BEFORE_TIMING)?;
            let microseconds = short.time_steps(&upstream, &mut short_sizes)?;
            ensure!(short.turns <= SHORT, "the short thread has grown to {} turns", short.turns);
            Ok(microseconds)
        },
    )?;
    for (long, short) in long_sizes.iter().zip(&short_sizes) {
        let is_equal = (long / short - 1.0).abs() <= TOLERANCE;
        ensure!(is_equal, "unequal context: requests of {long:.0} and {short:.0} bytes");
    }
    eprintln!("  bytes a request: long {long_sizes:.0?}, short {short_sizes:.0?}");
    report.relative(NAME, figures, Target::AtMost(2.0));
    Ok(())
}

struct Thread<'a> {
    host: &'a Host,
    id: String,
    events: Events,
    turns: usize,
}

impl<'a> Thread<'a> {
    fn of_length(host: &'a Host, turns: usize) -> Result<Self> {
        let mut client = Client::of(host)?;
        let id = client.begin()?;
        let mut thread = Self { host, events: client.follow(&id, 0)?, id, turns: 1 };
        thread.events.completion(STEPS)?;
        (1..turns).try_for_each(|_| thread.take_turn(&mut client))?;
        Ok(thread)
    }

    /// Gives the mean µs of a step, less the mock's share, and adds the mean size of its request
    /// to `sizes`. Requests grow from one summary to the next, so it times whole such cycles.
    fn time_steps(&mut self, upstream: &Upstream, sizes: &mut Vec<f64>) -> Result<f64> {
        let mut client = Client::of(self.host)?;
        self.go_past_a_summary(&mut client, upstream)?;
        upstream.take_tally();
        let (start, first) = (Instant::now(), self.turns);
        while self.turns - first < FEWEST_TIMED {
            self.go_past_a_summary(&mut client, upstream)?;
        }
        let (elapsed, tally) = (start.elapsed(), upstream.take_tally());
        sizes.push(tally.bytes as f64 / tally.steps as f64);
        Ok(elapsed.saturating_sub(tally.busy).as_secs_f64() * 1e6 / tally.steps as f64)
    }

    fn go_past_a_summary(&mut self, client: &mut Client, upstream: &Upstream) -> Result<()> {
        let summaries = upstream.summaries();
        for _ in 0..SHORT {
            self.take_turn(client)?;
            if upstream.summaries() > summaries {
                return Ok(());
            }
        }
        bail!("nothing was summarised in {SHORT} turns")
    }

    fn take_turn(&mut self, client: &mut Client) -> Result<()> {
        client.ask_again(&self.id)?;
        self.turns += 1;
        self.events.completion(STEPS)
    }
}
