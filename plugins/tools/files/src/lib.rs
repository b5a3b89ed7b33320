//! The built-in `files` plugin.
//!
//! Each tool is a struct of arguments whose `run` takes the workspace, so that tests can give it
//! any folder. [`text`] knows encodings and line ends, and [`tree`] walks folders as git would.

mod archive;
mod delete;
mod edit;
mod glob;
mod grep;
mod list;
mod lock;
#[cfg(test)]
mod project;
mod read;
mod rename;
mod text;
mod tree;
mod write;

use tenon_plugin::workspace::Workspace;
use tenon_plugin::{Result, config};

tenon_plugin::manifest!();

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

fn workspace() -> Result<Workspace> {
    Ok(Workspace::open()?.also_known_as(config::get("host_path")?))
}
