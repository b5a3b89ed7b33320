//! Tells the caller how far a long call has come.

use crate::bindings::tenon::host::progress;

/// `done` must grow from one report to the next. Reports that the caller is too slow to take, or
/// did not ask for, are dropped.
pub fn report(done: u64, total: Option<u64>, message: Option<&str>) {
    report_fractional(done as f64, total.map(|total| total as f64), message);
}

/// Like [`report`], for work that is not counted in whole steps, such as 0.25 of 1.
pub fn report_fractional(done: f64, total: Option<f64>, message: Option<&str>) {
    progress::report(done, total, message);
}
