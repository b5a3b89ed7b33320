//! Starts a host in the background for `tenon mcp`. It belongs to no editor, so any may quit first.

use std::fs::File;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tenon_kernel::DataFolder;
use tenon_types::{Code, Error, Result};

use crate::options::Options;

const LOG_FILE: &str = "host.log";
const LONGEST_START: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(5);

/// Returns once a host on the data folder takes connections.
pub(crate) fn ensure_host(options: &Options) -> Result<()> {
    let data = options.data()?;
    if data.address().is_some() {
        return Ok(());
    }
    if !data.is_locked() {
        data.check()?;
    }
    let _only_launcher = data.lock_for_launch()?;
    let mut child: Option<Child> = None;
    let began = Instant::now();
    while data.address().is_none() {
        let has_ended = child.as_mut().is_some_and(|child| !matches!(child.try_wait(), Ok(None)));
        if began.elapsed() > LONGEST_START {
            return Err(failed(&data, "took too long"));
        }
        // A lock with no address is a host that is starting, or one on its way out.
        match child {
            None if !data.is_locked() => child = Some(spawn(options, &data)?),
            Some(_) if has_ended && !data.is_locked() => return Err(failed(&data, "failed")),
            _ => std::thread::sleep(POLL),
        }
    }
    Ok(())
}

fn spawn(options: &Options, data: &DataFolder) -> Result<Child> {
    let spawned = (|| {
        Command::new(std::env::current_exe()?)
            .args(["serve", "--detached", "--data"])
            .arg(data.path())
            .envs(options.cache().map(|cache| ("TENON_CACHE", cache)))
            .envs(options.extra_ca().map(|file| ("TENON_EXTRA_CA", file)))
            .envs(whole_path_in("TENON_TRUSTED_KEYS"))
            .envs(crate::config::named_by_variable().map(|file| (crate::config::VARIABLE, file)))
            // It must not keep one project's folder busy.
            .current_dir("/")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(data.path().join(LOG_FILE))?)
            .spawn()
    })();
    spawned.map_err(|cause| Error::internal("start a host", cause))
}

fn whole_path_in(variable: &str) -> Option<(&str, PathBuf)> {
    Some((variable, std::fs::canonicalize(std::env::var_os(variable)?).ok()?))
}

fn failed(data: &DataFolder, how: &str) -> Error {
    let log = data.path().join(LOG_FILE);
    let said = std::fs::read_to_string(&log).unwrap_or_default();
    Error::new(Code::Unavailable, format!("starting a host {how}\n{}", said.trim()))
        .hint(format!("its log is {}", log.display()))
}
