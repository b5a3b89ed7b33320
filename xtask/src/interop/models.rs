//! Models, recorded, scripted and real, and what is built on them.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::host::Host;
use crate::process::CommandExt as _;
use crate::scripts::Scripts;
use crate::server::Server;
use crate::workspace::Workspace;
use crate::{llama, programs};

/// The recordings are other people's, and are kept outside the repository.
pub(super) fn recordings(workspace: &Workspace) -> Result<()> {
    let usual = workspace.root.join("../shared/recordings");
    let folder = match env::var_os("TENON_RECORDINGS").map(PathBuf::from) {
        Some(named) => named
            .canonicalize()
            .with_context(|| format!("TENON_RECORDINGS names {}", named.display()))?,
        None if usual.is_dir() => usual,
        None => {
            eprintln!("skipped: {} is absent, and TENON_RECORDINGS is not set", usual.display());
            return Ok(());
        }
    };
    let scripts = Scripts::install(workspace, "tests/interop/recordings")?;
    let host = Host::start(workspace, workspace.dev_host()?, "interop-recordings")?;
    host.introduce_to(&mut scripts.command("pytest")).env("RECORDINGS", folder).run()
}

pub(super) fn models(workspace: &Workspace) -> Result<()> {
    const KEY: &str = "key-of-the-scripted-upstream";

    let scripts = Scripts::install(workspace, "tests/interop/models")?;
    let upstream = Server::announced_by(scripts.command("python").args(["upstream.py", KEY]))?;
    let host = Host::start(workspace, workspace.dev_host()?, "interop-models")?;
    host.set_secret("UPSTREAM_KEY", KEY, &upstream.origin)?;
    let client = |mut client: Command| {
        host.introduce_to(&mut client).env("UPSTREAM_URL", &upstream.origin);
        client
    };

    let typescript = client(scripts.node_tests(5)).run();
    let python = client(scripts.command("pytest")).arg("--ignore=test_real_model.py").run();
    // The context is small so that a test can overflow it.
    let real = llama::with_model(workspace, &["--ctx-size", "512"], |origin| {
        client(scripts.command("pytest"))
            .arg("test_real_model.py")
            .env("REAL_MODEL_URL", origin)
            .run()
    });
    typescript.and(python).and(real)
}

/// Its scripts start their own hosts, since they kill them.
pub(super) fn agents(workspace: &Workspace) -> Result<()> {
    let scripts = Scripts::install(workspace, "tests/interop/agents")?;
    let binary = workspace.dev_host()?;
    let everything = Server::announced_by(
        scripts
            .command("mcp-server-everything")
            .arg("streamableHttp")
            .env("NODE_OPTIONS", "--import=./loopback.ts"),
    )?;
    let faketime = programs::libfaketime(&workspace.tools())?;
    let pytest = || {
        let mut pytest = scripts.command("pytest");
        pytest.env("TENON_BIN", &binary).env("EVERYTHING_URL", &everything.origin);
        pytest.env("LIBFAKETIME", &faketime);
        pytest
    };

    let scripted = pytest().arg("--ignore=test_real_model.py").run();
    let template = scripts.copy().join("tools.jinja");
    let options = ["--ctx-size", "2048", "--chat-template-file", &template.to_string_lossy()];
    let real = llama::with_model(workspace, &options, |origin| {
        pytest()
            .arg("test_real_model.py")
            .env("REAL_MODEL_URL", origin)
            .env("WORD_COUNT_WASM", workspace.fixture("word-count")?)
            .run()
    });
    scripted.and(real)
}

/// Its scripts start their own host.
pub(super) fn knowledge(workspace: &Workspace) -> Result<()> {
    Scripts::install(workspace, "tests/interop/knowledge")?
        .command("pytest")
        .arg("--capture=no")
        .env("TENON_BIN", workspace.dev_host()?)
        .run()
}
