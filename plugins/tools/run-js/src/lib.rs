//! The built-in `run-js` plugin.

use tenon_plugin::{Reply, Result, ensure, tool};
use tenon_plugin_sandbox::{Command, Transcript};

tenon_plugin::manifest!();

/// Runs JavaScript, and gives what it prints and the value of its last expression.
///
/// Nothing lasts from one run to the next. There are no modules and no network. Beside the standard
/// library there are `console`, `setTimeout`, `files.read(path)`, `files.write(path, text)`,
/// `files.list(folder)`, and `tools`: `tools.time_now({zone: "UTC"})` calls a tool and gives its
/// result, or throws. So one script can make many calls, and print only what matters. With `await` at
/// the top, end in `return`.
#[tool]
fn run(
    code: String,
    /// Default: 30.
    #[schemars(range(min = 1, max = 600))]
    timeout_seconds: Option<u64>,
) -> Result<Reply<Transcript>> {
    let command = Command::new(code).seconds(timeout_seconds.unwrap_or(30));
    let ran = tenon_plugin_sandbox::run("js", &command)?;
    ensure!(ran.exit_code == Some(0), "{ran}");
    Ok(Reply::displayed(ran))
}
