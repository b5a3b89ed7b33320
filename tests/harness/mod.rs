//! What makes a black-box test five lines long.

mod components;
mod holders;
mod host;
mod mcp;
mod program;
mod upstream;

use std::time::{Duration, Instant};

pub(crate) use components::{answering, fixture, from_text, signed, versioned};
pub(crate) use holders::PASSWORD;
pub(crate) use host::{Host, Reply};
pub(crate) use mcp::Editor;
pub(crate) use program::{Home, Ran};
pub(crate) use upstream::{Received, Upstream, gzip, response};

/// Only a broken test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

#[track_caller]
pub(crate) fn wait_for(what: &str, mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub(crate) fn assert_mentions(text: &str, expected: &[&str]) {
    for words in expected {
        assert!(text.contains(words), "{words:?} is missing from:\n{text}");
    }
}
