//! A Node.js that is new enough, from the system or from conda-forge.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::CommandExt as _;
use crate::programs::from_conda_forge;

/// The first release that runs TypeScript without a flag.
const OLDEST: (u32, u32) = (22, 18);
const CONDA_PACKAGE: &str = "nodejs=22.22.3";

/// The folder to put first on the `PATH`, unless the system's Node.js will do.
pub(crate) fn provide(tools: &Path) -> Result<Option<PathBuf>> {
    if is_recent(Path::new("node")) {
        return Ok(None);
    }
    let prefix = tools.join("node");
    if !is_recent(&prefix.join("bin/node")) {
        let (major, minor) = OLDEST;
        let hint = format!("install Node.js {major}.{minor} or later, or micromamba to fetch it");
        from_conda_forge(&prefix, &[CONDA_PACKAGE], &hint).context("found no recent Node.js")?;
    }
    Ok(Some(prefix.join("bin")))
}

fn is_recent(node: &Path) -> bool {
    version(node).is_some_and(|version| version >= OLDEST)
}

fn version(node: &Path) -> Option<(u32, u32)> {
    let version = Command::new(node).arg("--version").read().ok()?;
    let mut numbers = version.strip_prefix('v')?.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}
