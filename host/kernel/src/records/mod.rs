//! What has happened: a record of each call, and the audit log of each change.

mod activity;
mod audit;
mod batch;
mod pages;
mod read;
mod recorder;
mod text;
mod underway;

use std::time::{SystemTime, UNIX_EPOCH};

use tenon_types::Timestamp;

pub(crate) use self::audit::{AUDIT, Note, audit_writes};
pub(crate) use self::recorder::{CALLS, Recorder};
pub(crate) use self::text::TextAllowances;
pub(crate) use self::underway::Underway;

/// Numbers that always grow. Each is also the microsecond at which it was given, so a span of time
/// is a range of numbers.
pub(crate) struct Numbers {
    last: u64,
}

impl Numbers {
    pub(crate) fn after(last: u64) -> Self {
        Self { last }
    }

    /// Another node has given those up to `last`.
    pub(crate) fn skip_to(&mut self, last: u64) {
        self.last = self.last.max(last);
    }

    fn next(&mut self) -> u64 {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
        self.last = (self.last + 1).max(now as u64);
        self.last
    }
}

/// The first number of `moment`.
pub(crate) fn number_at(moment: Timestamp) -> u64 {
    moment.millis() * 1000
}

fn moment_of(number: u64) -> Timestamp {
    Timestamp::from_millis(number / 1000)
}
