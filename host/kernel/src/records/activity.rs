//! Call records summed up by time and by tool, for charts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tenon_store::{Direction, Row};
use tenon_types::view::{Activity, ActivityStep, CallFacts, CallFigures, Span, ToolActivity};
use tenon_types::{Error, Result, Timestamp};

use super::batch::Batch;
use super::{moment_of, number_at};
use crate::{Kernel, Principal, blocking};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const USUAL_STEP: u32 = 60 * 60;
const MOST_STEPS: u64 = 500;
const MOST_TOOLS: usize = 100;
const LONGEST_SEARCH: Duration = Duration::from_secs(2);
/// Of a duration, which keeps it within 2% and a tally small.
const KEPT_BITS: u32 = 7;

#[derive(Clone, Default)]
struct Tally {
    calls: u64,
    failed: u64,
    durations: BTreeMap<u64, u64>,
}

/// Times are in the numbers of records, which are microseconds.
struct Survey {
    start: u64,
    step: u64,
    steps: Vec<Tally>,
    tools: HashMap<String, Tally>,
}

impl Kernel {
    pub async fn activity(
        self: &Arc<Self>,
        principal: &Principal,
        workspace: &str,
        span: Span,
    ) -> Result<Activity> {
        let (journal, may_see) = self.calls_open_to(principal, workspace).await?;
        let mut survey = Survey::of(&span)?;
        let reading = self.store.read(&journal, survey.start..u64::MAX, Direction::Back);
        let (mut reading, began) = (reading.ending_near(self.recorder.newest()), Instant::now());
        while began.elapsed() < LONGEST_SEARCH {
            let rows = reading.next_rows().await?;
            if rows.is_empty() {
                return Ok(survey.into_activity(true));
            }
            let may_see = may_see.clone();
            survey = blocking(move || survey.count(&rows, may_see).map(|()| survey)).await?;
        }
        Ok(survey.into_activity(false))
    }
}

impl Survey {
    fn of(Span { since, step }: &Span) -> Result<Self> {
        let now = Timestamp::now();
        let since = number_at(since.unwrap_or(now - DAY).min(now));
        let step = u64::from(step.unwrap_or(USUAL_STEP)) * 1_000_000;
        if step == 0 || (number_at(now) - since) / step > MOST_STEPS {
            return Err(Error::invalid(format!("a span has 1 to {MOST_STEPS} steps"))
                .hint("give a longer `step`, or a later `since`"));
        }
        let start = since - since % step;
        let steps = vec![Tally::default(); ((number_at(now) - start) / step + 1) as usize];
        Ok(Self { start, step, steps, tools: HashMap::new() })
    }

    fn count(&mut self, rows: &[Row], may_see: impl Fn(&CallFacts) -> bool) -> Result<()> {
        for row in rows {
            for (id, duration, facts) in Batch::of(row)?.calls(&may_see) {
                let place = id.checked_sub(self.start).map(|since| (since / self.step) as usize);
                let Some(step) = place.and_then(|place| self.steps.get_mut(place)) else {
                    continue;
                };
                let has_failed =
                    !matches!(&*facts.outcome, "ok" | "approval_required" | "cancelled");
                step.add(duration, has_failed);
                // Without a digest, the name is whatever a caller typed.
                if facts.digest.is_some() {
                    self.tools.entry(facts.tool.clone()).or_default().add(duration, has_failed);
                }
            }
        }
        Ok(())
    }

    fn into_activity(self, complete: bool) -> Activity {
        let steps = (0..).zip(&self.steps).map(|(index, tally)| ActivityStep {
            at: moment_of(self.start + index * self.step),
            figures: tally.figures(),
        });
        let tools = self.tools.into_iter();
        let mut tools: Vec<_> =
            tools.map(|(tool, tally)| ToolActivity { tool, figures: tally.figures() }).collect();
        tools.sort_by_cached_key(|it| (Reverse(it.figures.calls), it.tool.clone()));
        tools.truncate(MOST_TOOLS);
        Activity { steps: steps.collect(), tools, complete }
    }
}

impl Tally {
    fn add(&mut self, duration: u64, has_failed: bool) {
        let dropped_bits = (u64::BITS - duration.leading_zeros()).saturating_sub(KEPT_BITS);
        *self.durations.entry(duration >> dropped_bits << dropped_bits).or_default() += 1;
        self.calls += 1;
        self.failed += u64::from(has_failed);
    }

    fn percentile(&self, percent: u64) -> u64 {
        let (rank, mut seen) = ((self.calls * percent).div_ceil(100), 0);
        let found = self.durations.iter().find(|(_, count)| {
            seen += **count;
            seen >= rank
        });
        found.map_or(0, |(duration, _)| *duration)
    }

    fn figures(&self) -> CallFigures {
        let (median_us, p95_us) = (self.percentile(50), self.percentile(95));
        CallFigures { calls: self.calls, failed: self.failed, median_us, p95_us }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_within_two_percent_of_the_exact_ones() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let longest = 1 << random.u32(1..40);
            let mut all: Vec<u64> =
                (0..random.usize(1..300)).map(|_| random.u64(..longest)).collect();
            let mut tally = Tally::default();
            all.iter().for_each(|duration| tally.add(*duration, false));
            all.sort_unstable();
            for percent in [50, 95] {
                let exact = all[(all.len() * percent).div_ceil(100) - 1];
                assert!(exact - tally.percentile(percent as u64) <= exact / 50);
            }
        }
    }
}
