//! The project's folder, for the host to sync.

use std::collections::HashSet;

use tenon_plugin_sandbox::Ending;
use tenon_plugin_sandbox::driver::{Failure, Result, Stamp};

use crate::Machine;
use crate::shell::{Script, success};

/// The host syncs none that is larger.
const LARGEST: usize = 16 << 20;
/// The exit code of read.sh for one that is.
const TOO_LARGE: i32 = 90;

pub(crate) fn list<M: Machine>(machine: &M, skip: &[String]) -> Result<Vec<Stamp>> {
    // No folder is a file, so the first test is there only for the others to follow.
    let tests = skip.iter().flat_map(|name| ["-o", "-name", name]);
    let tests = Vec::from_iter(["-type", "f"].into_iter().chain(tests));
    let script = Script::new(include_str!("scripts/list.sh"), &tests).folder::<M>();
    parse(&script.succeed(machine, "list the files")?)
}

fn parse(listing: &[u8]) -> Result<Vec<Stamp>> {
    let (mut executables, mut stamps) = (HashSet::new(), Vec::new());
    // The host has no file whose name is not UTF-8, so none is taken for deleted.
    let records = listing.split(|byte| *byte == 0).filter_map(|it| str::from_utf8(it).ok());
    for record in records.filter(|record| !record.is_empty()) {
        match record.split_once("  ./") {
            Some(("x", path)) => executables.extend([path]),
            Some((sha256, path)) if sha256.len() == 64 => {
                let executable = executables.contains(path);
                stamps.push(Stamp { path: path.into(), sha256: sha256.into(), executable });
            }
            _ => return Err(Failure::unavailable("the list of files is garbled")),
        }
    }
    Ok(stamps)
}

pub(crate) fn read<M: Machine>(machine: &M, path: &str) -> Result<Vec<u8>> {
    let script = Script::new(include_str!("scripts/read.sh"), &[path, &LARGEST.to_string()]);
    let output = script.folder::<M>().output(machine)?;
    if output.ending == Ending::Exited(TOO_LARGE) {
        return Err(Failure::invalid(format!("`{path}` is too large")));
    }
    success(output, "read a file")
}

pub(crate) fn write<M: Machine>(
    machine: &M,
    path: &str,
    bytes: &[u8],
    is_executable: bool,
) -> Result<()> {
    let mode = if is_executable { "755" } else { "644" };
    let script = Script::new(include_str!("scripts/write.sh"), &[path, mode]).folder::<M>();
    script.input(bytes).succeed(machine, "write a file").map(drop)
}

pub(crate) fn remove<M: Machine>(machine: &M, path: &str) -> Result<()> {
    let script = Script::new(r#"[ ! -f "./$1" ] || rm -f "./$1""#, &[path]).folder::<M>();
    script.succeed(machine, "delete a file").map(drop)
}
