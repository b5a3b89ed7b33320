//! Jobs that go on from one call to the next.

use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Serialize;
use tenon_plugin::{Result, invalid, tool};
use tenon_plugin_sandbox::{Channel, Command, Job, Lease, Transcript};

use crate::sandbox;

const DAY: u64 = 24 * 60 * 60;
/// Long enough for most mistakes to show.
const FIRST_WAIT: Duration = Duration::from_secs(1);
/// After output, how long to wait for more of it.
const LULL: Duration = Duration::from_millis(200);
const TIME_TO_DIE: Duration = Duration::from_secs(60);

#[derive(Serialize, JsonSchema)]
struct Update {
    running: bool,
    /// What it has printed since it was last asked.
    #[serde(flatten)]
    printed: Transcript,
}

/// Starts a shell command in the background, such as a web server, and gives its first output.
///
/// It runs until it ends, is killed, or its sandbox ends.
#[tool]
fn start(
    /// What `output` and `kill` will call it, such as `server`.
    #[schemars(length(min = 1, max = 64))]
    name: String,
    command: String,
    /// Where to run it, relative to the project's folder.
    folder: Option<String>,
) -> Result<Update> {
    let sandbox = sandbox()?;
    if sandbox.find(&name)?.is_some_and(|job| is_running(&job)) {
        return Err(invalid!("a job named `{name}` is running: kill it, or choose another name"));
    }
    let command = Command { folder, ..Command::new(command) }.seconds(DAY);
    catch_up(&sandbox.start_named(&name, &command)?, FIRST_WAIT, LULL)
}

/// Gives what a background job has printed since it was last asked, and whether it has ended.
#[tool]
fn output(
    name: String,
    /// How long to wait for its end. Default: 0.
    #[schemars(range(max = 590))]
    wait_seconds: Option<u64>,
) -> Result<Update> {
    let patience = Duration::from_secs(wait_seconds.unwrap_or(0));
    catch_up(&find(&sandbox()?, &name)?, patience, patience)
}

/// Kills a background job, with the processes that it has started.
#[tool(idempotent)]
fn kill(name: String) -> Result<Update> {
    let job = find(&sandbox()?, &name)?;
    job.kill();
    catch_up(&job, TIME_TO_DIE, TIME_TO_DIE)
}

fn find(sandbox: &Lease, name: &str) -> Result<Job> {
    sandbox.find(name)?.ok_or_else(|| match sandbox.names().join("`, `") {
        names if names.is_empty() => invalid!("this sandbox has no background job"),
        names => invalid!("there is no job `{name}`, but there are `{names}`"),
    })
}

fn is_running(job: &Job) -> bool {
    job.seek(u64::MAX);
    job.read(Duration::ZERO).ending.is_none()
}

/// Reads until the job ends, `patience` is over, or output is followed by a `lull`.
fn catch_up(job: &Job, patience: Duration, lull: Duration) -> Result<Update> {
    let (mut position, began) = (job.note().parse().unwrap_or(0), Instant::now());
    job.seek(position);
    let printed = Transcript::of(|note| {
        let mut wait = patience;
        loop {
            let news = job.read(wait);
            if news.skipped > 0 {
                note(
                    Channel::Stdout,
                    format!("[{} bytes were dropped]\n", news.skipped).as_bytes(),
                );
            }
            news.chunks.iter().for_each(|chunk| note(chunk.channel, &chunk.bytes));
            (position, wait) = (news.position, patience.saturating_sub(began.elapsed()).min(lull));
            if news.ending.is_some() || news.chunks.is_empty() || wait.is_zero() {
                return news.ending;
            }
        }
    });
    job.set_note(&position.to_string())?;
    Ok(Update { running: printed.exit_code.is_none() && printed.stopped.is_none(), printed })
}
