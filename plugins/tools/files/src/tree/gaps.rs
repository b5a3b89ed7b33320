use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use tenon_plugin::Error;

const ERRORS_NAMED: usize = 5;

/// What a result leaves out. A search that is silent about that would pass for complete.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Gaps {
    /// The search stopped before it had seen everything.
    pub(crate) truncated: bool,
    /// Why it stopped, and the first few things that it could not read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

impl Gaps {
    pub(crate) fn stopped(&mut self, why: String) {
        self.truncated = true;
        self.notes.push(why);
    }

    pub(crate) fn unreadable(&mut self, error: &Error) {
        if self.notes.len() < ERRORS_NAMED {
            self.notes.push(format!("Skipped: {error}."));
        }
    }
}

impl fmt::Display for Gaps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.notes.iter().try_for_each(|note| writeln!(f, "[{note}]"))
    }
}
