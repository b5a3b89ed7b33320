//! The figures that `docs/scaling.md` builds on. They have no target.

use anyhow::Result;

use crate::interop::among_servers;
use crate::process::CommandExt as _;
use crate::workspace::Workspace;

pub(super) fn run(workspace: &Workspace) -> Result<()> {
    among_servers(workspace, "python")?
        .arg("measure.py")
        .env("TENON_BIN", workspace.release_host()?)
        .run()
}
