//! What reaches a host from outside: MCP, REST, the SDKs and the console.

use std::path::PathBuf;

use anyhow::Result;

use crate::generate::PYTHON_CLIENT;
use crate::host::Host;
use crate::process::CommandExt as _;
use crate::scripts::Scripts;
use crate::web::{self, Web};
use crate::workspace::Workspace;
use crate::{programs, rust_client};

pub(super) fn mcp(workspace: &Workspace) -> Result<()> {
    let scripts = Scripts::install(workspace, "tests/interop/mcp")?;
    let host = Host::start(workspace, workspace.dev_host()?, "interop-mcp")?;
    // The conformance suite fixes the names of the tools, and with them those of two plugins.
    host.add_plugin("test", &workspace.fixture("conformance")?)?;
    host.add_plugin("json", &schemas_plugin(workspace, &scripts)?)?;
    host.add_plugin("words", &workspace.fixture("word-count")?)?;

    let typescript = host.introduce_to(&mut scripts.node_tests(5)).run();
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

/// Its scripts start their own host, in a network namespace.
pub(super) fn schema(workspace: &Workspace) -> Result<()> {
    Scripts::install(workspace, "tests/interop/schema")?
        .command("pytest")
        .env("TENON_BIN", workspace.dev_host()?)
        .env("WORD_COUNT_WASM", workspace.fixture("word-count")?)
        .env("LEDGER_WASM", workspace.fixture("ledger")?)
        .run()
}

/// Their unit tests come first.
pub(super) fn sdks(workspace: &Workspace) -> Result<()> {
    Web::install(workspace)?
        .script(web::CLIENT, "test")
        .env("DOCS", workspace.root.join("docs"))
        .run()?;
    Scripts::install(workspace, PYTHON_CLIENT)?.command("pytest").arg("--quiet").run()?;
    Scripts::install(workspace, "tests/interop/sdks")?
        .with_programs(programs::go_and_dart(&workspace.tools())?)?
        .command("pytest")
        .env("TENON_BIN", workspace.dev_host()?)
        .env("SDKS", workspace.root.join("sdk"))
        .env("DOCS", workspace.root.join("docs"))
        .env("LEDGER_WASM", workspace.fixture("ledger")?)
        .env("RUST_SCENARIO", rust_client::scenario(workspace)?)
        .run()
}

pub(super) fn console(workspace: &Workspace) -> Result<()> {
    Web::install(workspace)?.script(web::CONSOLE, "test").run()?;
    Scripts::install(workspace, "tests/interop/console")?
        .node_tests(10)
        .env("CHROMIUM", programs::chromium()?)
        .env("TENON_BIN", workspace.dev_host()?)
        .env("WORD_COUNT_WASM", workspace.fixture("word-count")?)
        .env("PROBE_WASM", workspace.fixture("probe")?)
        .env("LEDGER_WASM", workspace.fixture("ledger")?)
        .run()
}
