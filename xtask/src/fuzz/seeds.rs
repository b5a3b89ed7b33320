//! The inputs that each corpus starts from. A target's file has one a line, with `%0a` for a byte.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::workspace::Workspace;

const FOLDER: &str = "tests/fuzz/seeds";

/// There is one for each file of seeds.
pub(super) fn targets(workspace: &Workspace) -> Result<Vec<String>> {
    let mut targets = Vec::new();
    for entry in fs::read_dir(workspace.root.join(FOLDER))? {
        let name = entry?.file_name();
        targets.extend(name.to_string_lossy().strip_suffix(".txt").map(String::from));
    }
    targets.sort();
    Ok(targets)
}

/// What earlier runs have added to the corpus stays.
pub(super) fn sow(workspace: &Workspace, target: &str, corpus: &Path) -> Result<()> {
    let text = fs::read_to_string(workspace.root.join(format!("{FOLDER}/{target}.txt")))?;
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let seeds = lines.map(|line| unescape(line).with_context(|| format!("a stray % in `{line}`")));
    let mut seeds = seeds.collect::<Result<Vec<_>>>()?;
    if target == "manifest" {
        seeds.extend(built_in_manifests(workspace)?);
    }
    fs::create_dir_all(corpus)?;
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed)?;
    }
    Ok(())
}

fn unescape(line: &str) -> Option<Vec<u8>> {
    let mut parts = line.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend_from_slice(rest.as_bytes());
    }
    Some(bytes)
}

fn built_in_manifests(workspace: &Workspace) -> Result<Vec<Vec<u8>>> {
    let mut manifests = Vec::new();
    for kind in ["providers", "sandboxes", "services", "tools", "workflows"] {
        for plugin in fs::read_dir(workspace.root.join("plugins").join(kind))? {
            manifests.extend(fs::read(plugin?.path().join("plugin.toml")).ok());
        }
    }
    Ok(manifests)
}
