//! Running a host: sign-in, deployment, a cluster, overload, kills and long use.

use std::process::Command;

use anyhow::Result;

use crate::process::{CommandExt as _, require};
use crate::scripts::Scripts;
use crate::workspace::Workspace;
use crate::{dist, programs};

/// Its scripts start their own hosts, since each needs other flags.
pub(super) fn identity(workspace: &Workspace) -> Result<()> {
    require("openssl", "install OpenSSL 3")?;
    Scripts::install(workspace, "tests/interop/identity")?
        .node_tests(5)
        .env("TENON_BIN", workspace.dev_host()?)
        .env("PROBE_WASM", workspace.fixture("probe")?)
        .env("IDENTITY_DOC", workspace.root.join("docs/identity.md"))
        .run()
}

/// Its scripts start their own hosts.
pub(super) fn ops(workspace: &Workspace) -> Result<()> {
    Scripts::install(workspace, "tests/interop/ops")?
        .with_programs([programs::deployers(&workspace.tools())?])?
        .command("pytest")
        .env("ARCHIVE", dist::pack(workspace, dist::Build::Dev)?)
        .env("TENON_BIN", workspace.dev_host()?)
        .env("PROBE_WASM", workspace.fixture("probe")?)
        .env("WORD_COUNT_WASM", workspace.fixture("word-count")?)
        .env("LEDGER_WASM", workspace.fixture("ledger")?)
        .env("REPOSITORY", &workspace.root)
        .run()
}

/// Its scripts start the servers and the nodes.
pub(super) fn cluster(workspace: &Workspace) -> Result<()> {
    among_servers(workspace, "pytest")?
        .env("TENON_BIN", workspace.dev_host()?)
        .env("WORD_COUNT_WASM", workspace.fixture("word-count")?)
        .env("LEDGER_WASM", workspace.fixture("ledger")?)
        .run()
}

/// A program of the cluster's suite, which is told where the servers' binaries are.
pub(crate) fn among_servers(workspace: &Workspace, program: &str) -> Result<Command> {
    let mut command = Scripts::install(workspace, "tests/interop/cluster")?.command(program);
    command
        .env("SURREAL_BIN", workspace.surreal()?)
        .env("NATS_BIN", programs::nats_server(&workspace.tools())?)
        .env("WEED_BIN", programs::seaweedfs(&workspace.tools())?);
    Ok(command)
}

/// Its scripts start their own hosts.
pub(super) fn limits(workspace: &Workspace) -> Result<()> {
    if !cfg!(target_os = "linux") {
        eprintln!("skipped: the cap on a host's memory needs Linux");
        return Ok(());
    }
    let is_whole = std::env::var_os("LIMITS_ALL").is_some_and(|it| it == "1");
    let host = if is_whole { workspace.release_host()? } else { workspace.dev_host()? };
    Scripts::install(workspace, "tests/interop/limits")?
        .command("pytest")
        .env("TENON_BIN", host)
        .env("TENON_CACHE", workspace.tools().join("limits-compiled"))
        .env("LIBFAKETIME", programs::libfaketime(&workspace.tools())?)
        .env("PROBE_WASM", workspace.fixture("probe")?)
        .env("LEDGER_WASM", workspace.fixture("ledger")?)
        .env("REPOSITORY", &workspace.root)
        .run()
}

/// The tests that `cargo test` runs for a few rounds.
pub(super) fn crash(workspace: &Workspace) -> Result<()> {
    let mut test = workspace.cargo();
    test.args(["test", "--test=tenon", "--", "--nocapture", "host::crash::", "services::points::"])
        .env("CRASH_ROUNDS", "200")
        .run()
}

/// It starts its own host.
pub(super) fn soak(workspace: &Workspace) -> Result<()> {
    Scripts::install(workspace, "tests/interop/soak")?
        .command("python")
        .arg("soak.py")
        .env("TENON_BIN", workspace.release_host()?)
        .env("PROBE_WASM", workspace.fixture("probe")?)
        .env("WORD_COUNT_WASM", workspace.fixture("word-count")?)
        .env("LEDGER_WASM", workspace.fixture("ledger")?)
        .run()
}
