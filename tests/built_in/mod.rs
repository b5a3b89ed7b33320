//! The built-in plugins and their SDK, in the real host. Their logic has unit tests beside it.

mod archives;
pub(crate) mod documents;
mod fetch;
mod files;
mod mcp;
mod openapi;
mod sdk;
mod time;
mod web_search;

use crate::harness::Host;

/// With `plugin` free to change the folder that `Host::write` and `Host::read` act in.
fn with_project(plugin: &str, flags: &str) -> Host {
    let host = Host::start();
    host.run(&format!("enable {plugin} --mount . --allow-files write {flags}")).ok();
    host
}

/// Sorted. Shows what a failed call left behind.
fn names_in_project(host: &Host) -> Vec<String> {
    let entries = std::fs::read_dir(host.path("work")).unwrap();
    let mut names: Vec<String> =
        entries.map(|entry| entry.unwrap().file_name().to_string_lossy().into()).collect();
    names.sort();
    names
}
