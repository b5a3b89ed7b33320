//! The black-box tests. Each starts the real `tenon` on a data folder and a port of its own, and
//! drives it as a user would.
#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod agents;
mod built_in;
mod fleet;
mod harness;
mod host;
mod models;
mod peers;
mod released;
mod sandboxes;
mod services;
