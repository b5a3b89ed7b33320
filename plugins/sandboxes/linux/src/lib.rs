//! Makes a whole driver of any service that can run a shell script in a Linux machine.
//!
//! A driver implements [`Machine`] and exports [`Linux`] of it. Jobs, files and ports are scripts,
//! which need `sh`, `setsid`, `find`, `grep` and the core utilities, from GNU or BusyBox.

pub mod api;
mod driver;
mod files;
mod jobs;
pub mod settings;
pub mod shell;
pub mod spool;

use tenon_plugin_sandbox::Channel;
use tenon_plugin_sandbox::driver::{Order, Result, Sandbox};

pub use crate::driver::Linux;

/// Takes a script's output as it arrives.
pub type Print<'a> = &'a mut dyn FnMut(Channel, &[u8]);

/// One sandbox, for the length of one call. wit/sandbox describes the functions of the same names.
pub trait Machine: Sized {
    /// Where the project's files are, as a word of `sh`.
    const FOLDER: &str;

    fn create(order: &Order) -> Result<String>;

    fn open(sandbox: &Sandbox) -> Result<Self>;

    /// Runs a short `script` with `sh`, and gives its exit code. The script reads all of `input`
    /// and no further, so its input need not be closed.
    fn run(&self, script: &str, input: &[u8], print: Print) -> Result<i32>;

    /// Like `run`, for a job, which may take hours. What it keeps at a path that starts with `job`
    /// is deleted when the job is killed.
    fn follow(&self, _job: &str, script: &str, print: Print) -> Result<i32> {
        self.run(script, &[], print)
    }

    fn sleep(sandbox: &Sandbox) -> Result<()>;

    fn wake(sandbox: &Sandbox) -> Result<()>;

    /// The handle is empty if `create` never returned, so the id has to be enough.
    fn destroy(sandbox: &Sandbox) -> Result<()>;
}
