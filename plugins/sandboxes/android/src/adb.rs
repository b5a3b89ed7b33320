//! The grant's two commands.

use tenon_plugin_sandbox::driver::{Failure, Result};
use tenon_plugin_sandbox::{Job, process};

pub(crate) struct Device {
    pub(crate) serial: String,
    /// `device` if it can be used, or else `offline`, `unauthorized` and so on.
    pub(crate) state: String,
}

impl Device {
    pub(crate) fn is_ready(&self) -> bool {
        self.state == "device"
    }
}

pub(crate) fn devices() -> Result<Vec<Device>> {
    let listed = process::run("devices", &[])?.output().success();
    let listed = listed.map_err(|why| Failure::unavailable(format!("adb lists nothing: {why}")))?;
    let device = |line: &str| {
        let (serial, state) = line.trim().split_once('\t')?;
        Some(Device { serial: serial.into(), state: state.into() })
    };
    Ok(String::from_utf8_lossy(&listed).lines().filter_map(device).collect())
}

/// The device's own shell reads `line`.
pub(crate) fn start(serial: &str, line: &str, input: &[u8]) -> Result<Job> {
    let job = process::run("shell", &[serial.into(), line.into()])?;
    // It fails only if adb has ended already, and then its ending says why.
    let _ = job.write(input);
    job.end_input();
    Ok(job)
}

/// Runs a `line` that has to succeed. `purpose` follows "cannot" in the failure.
pub(crate) fn run(serial: &str, purpose: &str, line: &str, input: &[u8]) -> Result<()> {
    let ran = start(serial, line, input)?.output().success();
    ran.map(drop).map_err(|why| Failure::unavailable(format!("cannot {purpose} {serial}: {why}")))
}
