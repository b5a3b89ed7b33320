//! What a process that runs a kernel sets up for itself.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tenon_observe::{Exporter, LogFormat};
use tenon_types::{Error, Result};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

/// Sets up logging, and allows as many open files as the system does: the usual 1024 are fewer than
/// the calls that may run at once.
pub(crate) fn prepare() {
    prepare_with(LogFormat::Text, None);
}

pub(crate) fn prepare_with(format: LogFormat, exporter: Option<&Exporter>) {
    tenon_observe::start(format, exporter);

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
