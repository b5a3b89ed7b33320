//! What a process that runs a kernel sets up for itself.

use std::io::IsTerminal;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tenon_types::{Error, Result};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing::Level;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::prelude::*;

/// Sets up logging, and allows as many open files as the system does: the usual 1024 are fewer than
/// the calls that may run at once.
pub(crate) fn prepare() {
    let filter = EnvFilter::try_from_env("TENON_LOG")
        .unwrap_or_else(|_| EnvFilter::new("off,tenon=info,surrealkv=error"));
    let colours = std::io::stderr().is_terminal();
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_target(false)
        .with_ansi(colours)
        .with_writer(std::io::stderr)
        .finish()
        // Below that, libraries print whole requests, with whatever secrets those hold.
        .with(filter_fn(|it| it.target().starts_with("tenon") || *it.level() <= Level::WARN))
        .init();

    /// macOS reports no maximum, yet refuses more than this.
    const MACOS_MOST: u64 = 10_240;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current.is_some_and(|current| current < maximum.unwrap_or(MACOS_MOST)) {
        let _ =
            setrlimit(Resource::Nofile, Rlimit { current: maximum.or(Some(MACOS_MOST)), maximum });
    }
}

/// Replaces this process with the same command. It returns only if that fails.
pub(crate) fn start_anew() -> Error {
    use std::os::unix::process::CommandExt;
    let mut arguments = std::env::args_os();
    // By its name, since an upgrade may have replaced the file.
    let mut command = std::process::Command::new(arguments.next().unwrap_or_default());
    Error::internal("start anew", command.args(arguments).exec())
}

/// The first signal lets requests finish, and a second does not.
pub(crate) fn stop_on_signal() -> Result<CancellationToken> {
    let listen = |kind| signal(kind).map_err(|cause| Error::internal("listen for signals", cause));
    let (mut interrupt, mut terminate) =
        (listen(SignalKind::interrupt())?, listen(SignalKind::terminate())?);
    let stop = CancellationToken::new();
    let stopping = stop.clone();
    tokio::spawn(async move {
        while tokio::select! { got = interrupt.recv() => got, got = terminate.recv() => got }
            .is_some()
        {
            if stopping.is_cancelled() {
                std::process::exit(130);
            }
            stopping.cancel();
        }
    });
    Ok(stop)
}
