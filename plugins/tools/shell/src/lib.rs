//! The built-in `shell` plugin.

mod background;

use tenon_plugin::{Reply, Result, ensure, progress, tool};
use tenon_plugin_sandbox::{Command, Lease, Transcript};

tenon_plugin::manifest!();

/// What a report of progress may hold.
const LONGEST_REPORT: usize = 1000;

fn sandbox() -> Result<Lease> {
    Ok(tenon_plugin_sandbox::open("linux")?)
}

/// Runs a shell command in a Linux sandbox, and waits for its end.
///
/// It starts in the project's folder, where files last. Each command has a new shell, so `cd` and
/// variables do not carry over. For a server, or anything long, use `start`.
#[tool]
fn run(
    command: String,
    /// Where to run it, relative to the project's folder.
    folder: Option<String>,
    /// Its standard input.
    input: Option<String>,
    /// Default: 120.
    #[schemars(range(min = 1, max = 590))]
    timeout_seconds: Option<u64>,
) -> Result<Reply<Transcript>> {
    let command = Command { folder, ..Command::new(command) }
        .input(input.unwrap_or_default())
        .seconds(timeout_seconds.unwrap_or(120));
    let (job, mut printed) = (sandbox()?.start(&command)?, 0);
    let ran = Transcript::of(|note| {
        Some(job.follow(|channel, bytes| {
            note(channel, bytes);
            let text = String::from_utf8_lossy(bytes);
            let mut rest = &*text;
            while !rest.is_empty() {
                let piece;
                (piece, rest) = rest.split_at(rest.floor_char_boundary(LONGEST_REPORT));
                printed += piece.len() as u64;
                progress::report(printed, None, Some(piece));
            }
        }))
    });
    ensure!(ran.stopped.is_none(), "{ran}");
    Ok(Reply::displayed(ran))
}

/// Gives a link at which a person can open a web server that runs in the sandbox.
///
/// Whoever has the link can use the server. The sandbox's own browser needs no link: it opens
/// http://localhost:PORT.
#[tool]
fn preview(
    port: u16,
    /// How long the link works. Default: 60.
    #[schemars(range(min = 1, max = 1440))]
    minutes: Option<u64>,
) -> Result<String> {
    Ok(sandbox()?.preview(port, minutes.unwrap_or(60) * 60)?)
}
