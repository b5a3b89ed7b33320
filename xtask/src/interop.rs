//! The suites of `tests/interop`. No two share a host.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::Task;
use crate::generate::PYTHON_CLIENT;
use crate::host::Host;
use crate::process::{CommandExt as _, require};
use crate::scripts::Scripts;
use crate::server::Server;
use crate::web::{self, Web};
use crate::workspace::Workspace;
use crate::{changed, dist, llama, programs, rust_client};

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
    Task { name: "recordings", about: "recorded replies of model vendors", run: recordings },
    Task { name: "models", about: "the official OpenAI clients, and a real model", run: models },
    Task {
        name: "agents",
        about: "kills all through a run, remote MCP servers, webhooks, and a real model",
        run: agents,
    },
    Task {
        name: "sandboxes",
        about: "the drivers' contract, and the tools on top",
        run: sandboxes,
    },
    Task {
        name: "knowledge",
        about: "hybrid search against its halves, with a real embedding model",
        run: knowledge,
    },
    Task {
        name: "peers",
        about: "aiortc and Chromium as peers, with real speech and an edge",
        run: peers,
    },
    Task {
        name: "fleet",
        about: "200 devices through updates, telemetry, messages and a pet's week",
        run: fleet,
    },
    Task {
        name: "schema",
        about: "Schemathesis, on every route of the OpenAPI document",
        run: schema,
    },
    Task { name: "sdks", about: "each client SDK, from its package, in one scenario", run: sdks },
    Task { name: "console", about: "the web console, in Chromium", run: console },
    Task { name: "ops", about: "what an operator relies on, such as traces and metrics", run: ops },
    Task {
        name: "cluster",
        about: "three nodes on real servers, through five faults",
        run: cluster,
    },
    Task {
        name: "limits",
        about: "just past each stated limit, and overload, under a cap on memory",
        run: limits,
    },
    Task { name: "crash", about: "200 kills in the middle of writes", run: crash },
    Task { name: "soak", about: "20 minutes of mixed work, which must leak nothing", run: soak },
];

/// Never `crash`, which takes ten minutes: `cargo test` runs a few of its rounds. Nor `soak`.
pub(crate) fn usual(workspace: &Workspace) -> Vec<&'static str> {
    let names =
        SUITES.iter().map(|suite| suite.name).filter(|name| !["crash", "soak"].contains(name));
    let (spared, due): (Vec<_>, _) = names.partition(|name| changed::has_passed(workspace, name));
    if !spared.is_empty() {
        eprintln!("skipped, since their code is as it was when they passed: {}", spared.join(", "));
    }
    due
}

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

/// The recordings are other people's, and are kept outside the repository.
fn recordings(workspace: &Workspace) -> Result<()> {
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

fn models(workspace: &Workspace) -> Result<()> {
    const KEY: &str = "key-of-the-scripted-upstream";

    let scripts = Scripts::install(workspace, "tests/interop/models")?;
    let upstream = Server::announced_by(scripts.command("python").args(["upstream.py", KEY]))?;
    let host = Host::start(workspace, workspace.dev_host()?, "interop-models")?;
    host.set_secret("UPSTREAM_KEY", KEY, &upstream.origin)?;
    let client = |program| {
        let mut client = scripts.command(program);
        host.introduce_to(&mut client).env("UPSTREAM_URL", &upstream.origin);
        client
    };

    let typescript = client("node")
        .args(["--test", "--test-concurrency=1", "--test-reporter=spec", "--test-timeout=300000"])
        .run();
    let python = client("pytest").arg("--ignore=test_real_model.py").run();
    // The context is small so that a test can overflow it.
    let real = llama::with_model(workspace, &["--ctx-size", "512"], |origin| {
        client("pytest").arg("test_real_model.py").env("REAL_MODEL_URL", origin).run()
    });
    typescript.and(python).and(real)
}

/// Its scripts start their own hosts, since they kill them.
fn agents(workspace: &Workspace) -> Result<()> {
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

/// Its scripts start their own hosts.
fn sandboxes(workspace: &Workspace) -> Result<()> {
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

/// Its scripts start their own host.
fn knowledge(workspace: &Workspace) -> Result<()> {
    Scripts::install(workspace, "tests/interop/knowledge")?
        .command("pytest")
        .arg("--capture=no")
        .env("TENON_BIN", workspace.dev_host()?)
        .run()
}

/// Its scripts start their own hosts.
fn peers(workspace: &Workspace) -> Result<()> {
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
        .command("node")
        .args(["--test", "--test-concurrency=1", "--test-reporter=spec", "--test-timeout=1800000"])
        .env("CHROMIUM", programs::chromium()?)
        .env("TENON_BIN", &binary)
        .env("SDKS", workspace.root.join("sdk"))
        .envs(speech.iter().map(|server| ("SPEECH_URL", &server.origin)))
        .run();
    python.and(chromium)
}

/// Its scripts start their own host.
fn fleet(workspace: &Workspace) -> Result<()> {
    Scripts::install(workspace, "tests/interop/fleet")?
        .command("pytest")
        .env("TENON_BIN", workspace.dev_host()?)
        .env("LIBFAKETIME", programs::libfaketime(&workspace.tools())?)
        .env("DOCS", workspace.root.join("docs"))
        .run()
}

/// Its scripts start their own host, in a network namespace.
fn schema(workspace: &Workspace) -> Result<()> {
    Scripts::install(workspace, "tests/interop/schema")?
        .command("pytest")
        .env("TENON_BIN", workspace.dev_host()?)
        .env("WORD_COUNT_WASM", workspace.fixture("word-count")?)
        .env("LEDGER_WASM", workspace.fixture("ledger")?)
        .run()
}

/// Their unit tests come first.
fn sdks(workspace: &Workspace) -> Result<()> {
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

fn console(workspace: &Workspace) -> Result<()> {
    Web::install(workspace)?.script(web::CONSOLE, "test").run()?;
    Scripts::install(workspace, "tests/interop/console")?
        .command("node")
        .args(["--test", "--test-concurrency=1", "--test-reporter=spec", "--test-timeout=600000"])
        .env("CHROMIUM", programs::chromium()?)
        .env("TENON_BIN", workspace.dev_host()?)
        .env("WORD_COUNT_WASM", workspace.fixture("word-count")?)
        .env("PROBE_WASM", workspace.fixture("probe")?)
        .env("LEDGER_WASM", workspace.fixture("ledger")?)
        .run()
}

/// Its scripts start their own hosts.
fn ops(workspace: &Workspace) -> Result<()> {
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
fn cluster(workspace: &Workspace) -> Result<()> {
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
fn limits(workspace: &Workspace) -> Result<()> {
    if !cfg!(target_os = "linux") {
        eprintln!("skipped: the cap on a host's memory needs Linux");
        return Ok(());
    }
    let (host, cache) = if std::env::var_os("LIMITS_ALL").is_some_and(|it| it == "1") {
        (workspace.release_host()?, "limits-compiled-release")
    } else {
        (workspace.dev_host()?, "limits-compiled")
    };
    Scripts::install(workspace, "tests/interop/limits")?
        .command("pytest")
        .env("TENON_BIN", host)
        .env("TENON_CACHE", workspace.tools().join(cache))
        .env("LIBFAKETIME", programs::libfaketime(&workspace.tools())?)
        .env("PROBE_WASM", workspace.fixture("probe")?)
        .env("LEDGER_WASM", workspace.fixture("ledger")?)
        .env("REPOSITORY", &workspace.root)
        .run()
}

/// The tests that `cargo test` runs for a few rounds.
fn crash(workspace: &Workspace) -> Result<()> {
    let mut test = workspace.cargo();
    test.args(["test", "--test=tenon", "--", "--nocapture", "host::crash::", "services::points::"])
        .env("CRASH_ROUNDS", "200")
        .run()
}

/// It starts its own host.
fn soak(workspace: &Workspace) -> Result<()> {
    Scripts::install(workspace, "tests/interop/soak")?
        .command("python")
        .arg("soak.py")
        .env("TENON_BIN", workspace.release_host()?)
        .env("PROBE_WASM", workspace.fixture("probe")?)
        .env("WORD_COUNT_WASM", workspace.fixture("word-count")?)
        .env("LEDGER_WASM", workspace.fixture("ledger")?)
        .run()
}

fn guests(workspace: &Workspace) -> Result<()> {
    let scripts = Scripts::install(workspace, "tests/interop/guests")?;
    let host = Host::start(workspace, workspace.dev_host()?, "interop-guests")?;
    host.introduce_to(&mut scripts.command("pytest"))
        .env("CONTRACTS", workspace.root.join("wit"))
        .run()
}
