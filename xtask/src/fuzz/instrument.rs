//! Builds the Rust targets with coverage in our own crates alone, so that the dev build's
//! dependencies serve as they are. For that, cargo runs this program in place of rustc.

use std::env;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::Result;

use crate::workspace::Workspace;

/// Set where cargo is to run this program as its wrapper.
const AS_WRAPPER: &str = "TENON_XTASK_WRAPS_RUSTC";

/// Cargo does not see these, so a change to them rebuilds nothing.
const FLAGS: [&str; 9] = [
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=4",
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
    "-Cllvm-args=-sanitizer-coverage-pc-table",
    "-Cllvm-args=-sanitizer-coverage-trace-compares",
    "-Copt-level=1",
    // Optimising would turn them off.
    "-Cdebug-assertions=on",
    "-Coverflow-checks=on",
    // With more, ThinLTO would move code away from its counters.
    "-Ccodegen-units=1",
];

/// Cargo keeps what a wrapper has built apart from the ordinary build.
pub(super) fn build(workspace: &Workspace) -> Result<PathBuf> {
    let wrapper = env::current_exe()?;
    let variables =
        [("RUSTC_WORKSPACE_WRAPPER", wrapper.as_os_str()), (AS_WRAPPER, OsStr::new("1"))];
    workspace.dev_example("fuzz", &variables)
}

/// `None` unless cargo has started this program, with rustc and its arguments.
pub(crate) fn stand_in_for_rustc() -> Option<ExitCode> {
    env::var_os(AS_WRAPPER)?;
    let mut arguments = env::args_os().skip(1);
    let mut rustc = Command::new(arguments.next()?);
    rustc.args(arguments);
    // A build script links no libFuzzer, and cargo also asks rustc about itself.
    if env::var("CARGO_CRATE_NAME").is_ok_and(|name| name == "fuzz" || name.starts_with("tenon_")) {
        rustc.args(FLAGS);
    }
    let has_succeeded = rustc.status().is_ok_and(|status| status.success());
    Some(if has_succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
