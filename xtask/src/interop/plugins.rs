//! Other toolchains' components, and the sandboxes' drivers.

use anyhow::Result;

use crate::host::Host;
use crate::process::{CommandExt as _, require};
use crate::programs;
use crate::scripts::Scripts;
use crate::workspace::Workspace;

pub(super) fn guests(workspace: &Workspace) -> Result<()> {
    let scripts = Scripts::install(workspace, "tests/interop/guests")?;
    let host = Host::start(workspace, workspace.dev_host()?, "interop-guests")?;
    host.introduce_to(&mut scripts.command("pytest"))
        .env("CONTRACTS", workspace.root.join("wit"))
        .run()
}

/// Its projects lie in temporary folders, and share only what has been compiled.
pub(super) fn authoring(workspace: &Workspace) -> Result<()> {
    let scripts = Scripts::install(workspace, "tests/interop/authoring")?;
    let cache = tempfile::TempDir::with_prefix_in("compiled-", workspace.tools())?;
    scripts
        .command("pytest")
        .env("TENON_BIN", workspace.dev_host()?)
        .env("REGISTRY_BIN", programs::docker_registry(&workspace.tools())?)
        .env("OCI_CLIENTS", programs::oci_clients(&workspace.tools())?)
        .env("DOCS", workspace.root.join("docs"))
        .env("CARGO_TARGET_DIR", workspace.tools().join("authoring-target"))
        .env("TENON_CACHE", cache.path())
        .run()
}

/// Its scripts start their own hosts.
pub(super) fn sandboxes(workspace: &Workspace) -> Result<()> {
    require("bwrap", "install bubblewrap 0.8 or later")?;
    require("adb", "install Android's platform tools")?;
    programs::chromium()?;
    Scripts::install(workspace, "tests/interop/sandboxes")?
        .command("pytest")
        .env("TENON_BIN", workspace.dev_host()?)
        .env("TENON_CACHE", workspace.tools().join("sandboxes-compiled"))
        .env("REPOSITORY", &workspace.root)
        .run()
}
