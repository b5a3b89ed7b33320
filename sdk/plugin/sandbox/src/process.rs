//! The commands of the grant. `arguments` fill a command's holes.

use crate::bindings::process;
use crate::{Job, Result};

/// A program or a socket, as an interactive job.
pub fn run(name: &str, arguments: &[String]) -> Result<Job> {
    Ok(Job(process::run(name, arguments)?))
}

/// For a local driver: starts the sandbox's keeper.
pub fn keep(name: &str, arguments: &[String]) -> Result<()> {
    Ok(process::keep(name, arguments)?)
}
