//! The built-in `run-python` plugin.

use tenon_plugin::{Reply, Result, ensure, tool};
use tenon_plugin_sandbox::{Command, Transcript};

tenon_plugin::manifest!();

/// Runs Python, and gives what it prints and the value of its last expression.
///
/// Nothing lasts from one run to the next but the files in the current folder. It has the standard
/// library, and no packages, threads, processes or sockets.
#[tool]
fn run(
    code: String,
    /// Default: 30.
    #[schemars(range(min = 1, max = 600))]
    timeout_seconds: Option<u64>,
) -> Result<Reply<Transcript>> {
    let command = Command::new(code).seconds(timeout_seconds.unwrap_or(30));
    let ran = tenon_plugin_sandbox::run("python", &command)?;
    ensure!(ran.exit_code == Some(0), "{ran}");
    Ok(Reply::displayed(ran))
}
