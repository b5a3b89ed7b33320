//! The suites of `tests/interop`. No two share a host.

use std::path::PathBuf;

use anyhow::Result;

use crate::Task;
use crate::host::Host;
use crate::process::{CommandExt as _, require};
use crate::programs;
use crate::scripts::Scripts;
use crate::workspace::Workspace;

pub(crate) const SUITES: &[Task] = &[
    Task { name: "mcp", about: "the official MCP clients and conformance suite", run: mcp },
    Task { name: "guests", about: "components built by componentize-py and jco", run: guests },
    Task {
        name: "identity",
        about: "a real OIDC and OAuth server, proxy and TLS client",
        run: identity,
    },
    Task {
        name: "authoring",
        about: "new to push in three languages, with a real registry, oras and cosign",
        run: authoring,
    },
    Task { name: "crash", about: "200 kills in the middle of writes", run: crash },
];

fn mcp(workspace: &Workspace) -> Result<()> {
    let scripts = Scripts::install(workspace, "tests/interop/mcp")?;
    let host = Host::start(workspace, workspace.dev_host()?, "interop-mcp")?;
    // The conformance suite fixes the names of the tools, and with them those of two plugins.
    host.add_plugin("test", &workspace.fixture("conformance")?)?;
    host.add_plugin("json", &schemas_plugin(workspace, &scripts)?)?;
    host.add_plugin("words", &workspace.fixture("word-count")?)?;

    // One file at a time: they share the host, and some change its list of tools.
    let typescript = host
        .introduce_to(&mut scripts.command("node"))
        .args(["--test", "--test-concurrency=1", "--test-reporter=spec", "--test-timeout=300000"])
        .run();
    let python = host.introduce_to(&mut scripts.command("pytest")).run();
    typescript.and(python)
}

fn schemas_plugin(workspace: &Workspace, scripts: &Scripts) -> Result<PathBuf> {
    let component = scripts.copy().join("schemas.wasm");
    scripts
        .command("componentize-py")
        .args(["--quiet", "--world=plugin", "--wit-path"])
        .arg(workspace.root.join("wit/tool"))
        .args(["componentize", "--python-path=plugin", "schemas", "--output"])
        .arg(&component)
        .run()?;
    Ok(component)
}

/// Its scripts start their own hosts, since each needs other flags.
fn identity(workspace: &Workspace) -> Result<()> {
    require("openssl", "install OpenSSL 3")?;
    Scripts::install(workspace, "tests/interop/identity")?
        .command("node")
        .args(["--test", "--test-concurrency=1", "--test-reporter=spec", "--test-timeout=300000"])
        .env("TENON_BIN", workspace.dev_host()?)
        .env("PROBE_WASM", workspace.fixture("probe")?)
        .env("IDENTITY_DOC", workspace.root.join("docs/identity.md"))
        .run()
}

/// Its projects lie in temporary folders, and share only what has been compiled.
fn authoring(workspace: &Workspace) -> Result<()> {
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

/// The test that `cargo test` runs for a few rounds.
fn crash(workspace: &Workspace) -> Result<()> {
    let mut test = workspace.cargo();
    test.args(["test", "--test=tenon", "--", "--nocapture", "host::crash::"])
        .env("CRASH_ROUNDS", "200")
        .run()
}

fn guests(workspace: &Workspace) -> Result<()> {
    let scripts = Scripts::install(workspace, "tests/interop/guests")?;
    let host = Host::start(workspace, workspace.dev_host()?, "interop-guests")?;
    host.introduce_to(&mut scripts.command("pytest"))
        .env("CONTRACTS", workspace.root.join("wit"))
        .run()
}
