use std::fmt;

use crate::bindings::jobs;

/// The host's refusal. The generated type would print itself as Rust source.
#[derive(Debug)]
pub struct Error {
    /// As in the HTTP API: `forbidden`, `unavailable` and so on.
    pub code: String,
    pub message: String,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl From<jobs::Error> for Error {
    fn from(jobs::Error { code, message }: jobs::Error) -> Self {
        Self { code, message }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
