//! Peers, one at a time and as a fleet.

use anyhow::Result;

use crate::process::CommandExt as _;
use crate::scripts::Scripts;
use crate::server::Server;
use crate::workspace::Workspace;
use crate::{llama, programs};

/// Its scripts start their own hosts.
pub(super) fn peers(workspace: &Workspace) -> Result<()> {
    let scripts = Scripts::install(workspace, "tests/interop/peers")?;
    let binary = workspace.dev_host()?;
    let python = scripts
        .command("pytest")
        .env("TENON_BIN", &binary)
        .env("DOCS", workspace.root.join("docs"))
        .run();

    let speech = llama::is_wanted()
        .then(|| Server::announced_by(scripts.command("python").arg("speech_server.py")));
    let speech = speech.transpose()?;
    let chromium = Scripts::install(workspace, "tests/interop/peers/chromium")?
        .node_tests(30)
        .env("CHROMIUM", programs::chromium()?)
        .env("TENON_BIN", &binary)
        .env("SDKS", workspace.root.join("sdk"))
        .envs(speech.iter().map(|server| ("SPEECH_URL", &server.origin)))
        .run();
    python.and(chromium)
}

/// Its scripts start their own host.
pub(super) fn fleet(workspace: &Workspace) -> Result<()> {
    Scripts::install(workspace, "tests/interop/fleet")?
        .command("pytest")
        .env("TENON_BIN", workspace.dev_host()?)
        .env("LIBFAKETIME", programs::libfaketime(&workspace.tools())?)
        .env("DOCS", workspace.root.join("docs"))
        .run()
}
