//! Tells the caller how far a long call has come.

use crate::bindings::tenon::host::progress;

/// `done` must grow from one report to the next. Reports that the caller is too slow to take, or
/// did not ask for, are dropped.
pub fn report(done: u64, total: Option<u64>, message: Option<&str>) {
    progress::report(done as f64, total.map(|total| total as f64), message);
}
