//! Running other programs, with errors that say which one failed.

use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

pub(crate) trait CommandExt {
    /// Runs to the end, with its output on the terminal.
    fn run(&mut self) -> Result<()>;

    /// Runs to the end and returns its standard output, trimmed.
    fn read(&mut self) -> Result<String>;

    /// Starts it in the background.
    fn start(&mut self) -> Result<Background>;
}

impl CommandExt for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        succeeded(self, status)
    }

    fn read(&mut self) -> Result<String> {
        let output = self.stderr(Stdio::inherit()).output().with_context(|| cannot_start(self))?;
        succeeded(self, output.status)?;
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    }

    fn start(&mut self) -> Result<Background> {
        self.spawn().map(Background).with_context(|| cannot_start(self))
    }
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start `{}`", command.get_program().display())
}

/// Leaves the arguments out of the error, since they may hold a token.
fn succeeded(command: &Command, status: ExitStatus) -> Result<()> {
    ensure!(status.success(), "`{}` ended with {status}", command.get_program().display());
    Ok(())
}

/// Fails with `hint` unless `program` is on the `PATH`.
pub(crate) fn require(program: &str, hint: &str) -> Result<()> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let is_found = std::env::split_paths(&path).any(|folder| folder.join(program).is_file());
    ensure!(is_found, "`{program}` is not on the PATH\nhint: {hint}");
    Ok(())
}

pub(crate) fn require_descriptors(needed: usize) -> Result<()> {
    let limit = Command::new("sh").args(["-c", "ulimit -n"]).read()?;
    let is_too_low = limit.parse().is_ok_and(|limit: usize| limit < needed);
    ensure!(!is_too_low, "only {limit} files may be open\nhint: run `ulimit -n {needed}` first");
    Ok(())
}

/// Asks `probe` until it has an answer or an error.
pub(crate) fn wait_for<T>(
    what: &str,
    patience: Duration,
    mut probe: impl FnMut() -> Result<Option<T>>,
) -> Result<T> {
    let start = Instant::now();
    loop {
        if let Some(answer) = probe()? {
            return Ok(answer);
        }
        ensure!(start.elapsed() < patience, "waited {patience:?} for {what}");
        // Often enough to time a short wait by.
        let pause = start.elapsed() / 100;
        std::thread::sleep(pause.clamp(Duration::from_micros(500), Duration::from_millis(20)));
    }
}

/// A child that is stopped when dropped.
pub(crate) struct Background(pub(crate) Child);

impl Background {
    pub(crate) fn pid(&self) -> String {
        self.0.id().to_string()
    }

    pub(crate) fn terminate(&mut self) -> Result<ExitStatus> {
        // Once a child is reaped, its id may be another process's.
        if let Some(status) = self.0.try_wait()? {
            return Ok(status);
        }
        Command::new("sh").args(["-c", "kill -TERM $0", &self.pid()]).run()?;
        wait_for("a process to obey SIGTERM", Duration::from_secs(15), || Ok(self.0.try_wait()?))
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if let Err(error) = self.terminate() {
            eprintln!("warning: {error:#}");
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
}
