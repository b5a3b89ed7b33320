//! What one series holds.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::Page;

/// In microseconds. A tool's call takes tens of those, and a run takes minutes.
const BOUNDS: [u64; 17] = [
    100,
    500,
    1_000,
    5_000,
    10_000,
    25_000,
    50_000,
    100_000,
    250_000,
    500_000,
    1_000_000,
    2_500_000,
    5_000_000,
    10_000_000,
    30_000_000,
    60_000_000,
    300_000_000,
];

pub trait Sample: Default {
    const KIND: &'static str;

    fn write(&self, page: &mut Page, name: &str, labels: &[(&str, &str)]);
}

#[derive(Default)]
pub struct Counter(AtomicU64);

/// A counter of fractions, as the bits of an `f64`.
#[derive(Default)]
pub struct Sum(AtomicU64);

#[derive(Default)]
pub struct Gauge(AtomicU64);

/// Counts in its gauge until it is dropped.
pub struct Counted(&'static Gauge);

#[derive(Default)]
pub struct Histogram {
    /// Each without those below it. The last has no bound.
    buckets: [AtomicU64; BOUNDS.len() + 1],
    microseconds: AtomicU64,
}

impl Counter {
    pub fn add(&self, count: u64) {
        self.0.fetch_add(count, Relaxed);
    }
}

impl Sum {
    pub fn add(&self, amount: f64) {
        let add = |bits| Some((f64::from_bits(bits) + amount).to_bits());
        let _ = self.0.fetch_update(Relaxed, Relaxed, add);
    }
}

impl Gauge {
    pub fn count(&'static self) -> Counted {
        self.0.fetch_add(1, Relaxed);
        Counted(self)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Relaxed);
    }
}

impl Histogram {
    pub fn add(&self, time: Duration) {
        let microseconds = time.as_micros() as u64;
        self.buckets[BOUNDS.partition_point(|bound| *bound < microseconds)].fetch_add(1, Relaxed);
        self.microseconds.fetch_add(microseconds, Relaxed);
    }
}

impl Sample for Counter {
    const KIND: &'static str = "counter";

    fn write(&self, page: &mut Page, name: &str, labels: &[(&str, &str)]) {
        page.sample(name, labels, self.0.load(Relaxed));
    }
}

impl Sample for Sum {
    const KIND: &'static str = "counter";

    fn write(&self, page: &mut Page, name: &str, labels: &[(&str, &str)]) {
        page.sample(name, labels, f64::from_bits(self.0.load(Relaxed)));
    }
}

impl Sample for Gauge {
    const KIND: &'static str = "gauge";

    fn write(&self, page: &mut Page, name: &str, labels: &[(&str, &str)]) {
        page.sample(name, labels, self.0.load(Relaxed));
    }
}

impl Sample for Histogram {
    const KIND: &'static str = "histogram";

    fn write(&self, page: &mut Page, name: &str, labels: &[(&str, &str)]) {
        let seconds = |microseconds: u64| microseconds as f64 / 1e6;
        let bounds = BOUNDS.into_iter().map(|it| seconds(it).to_string()).chain(["+Inf".into()]);
        let (bucket_name, mut count) = (format!("{name}_bucket"), 0);
        for (bucket, bound) in self.buckets.iter().zip(bounds) {
            count += bucket.load(Relaxed);
            page.sample(&bucket_name, &[labels, &[("le", bound.as_str())]].concat(), count);
        }
        page.sample(&format!("{name}_sum"), labels, seconds(self.microseconds.load(Relaxed)));
        page.sample(&format!("{name}_count"), labels, count);
    }
}
