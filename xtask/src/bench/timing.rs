//! Repeating one thing for a while, and timing it.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::median;

/// `once` says how long it took, so that its preparations and checks can stay out of the figure.
pub(super) fn median_microseconds(
    run: Duration,
    once: impl FnMut() -> Result<Duration>,
) -> Result<f64> {
    median_of_at_least(1, run, once)
}

/// Goes on beyond `run` until it has `fewest` samples.
pub(super) fn median_of_at_least(
    fewest: usize,
    run: Duration,
    mut once: impl FnMut() -> Result<Duration>,
) -> Result<f64> {
    let (mut samples, start) = (Vec::new(), Instant::now());
    while start.elapsed() < run || samples.len() < fewest {
        samples.push(once()?.as_secs_f64() * 1e6);
    }
    Ok(median(samples))
}

pub(super) fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    let began = Instant::now();
    let outcome = work()?;
    Ok((outcome, began.elapsed()))
}
