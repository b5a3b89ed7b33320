//! The suites of `tests/interop`. No two share a host.

mod clients;
mod devices;
mod models;
mod operations;
mod plugins;

pub(crate) use self::operations::among_servers;
use crate::workspace::Workspace;
use crate::{Task, changed};

pub(crate) const SUITES: &[Task] = &[
    Task {
        name: "mcp",
        about: "the official MCP clients and conformance suite",
        run: clients::mcp,
    },
    Task {
        name: "guests",
        about: "components built by componentize-py and jco",
        run: plugins::guests,
    },
    Task {
        name: "identity",
        about: "a real OIDC and OAuth server, proxy and TLS client",
        run: operations::identity,
    },
    Task {
        name: "authoring",
        about: "new to push in three languages, with a real registry, oras and cosign",
        run: plugins::authoring,
    },
    Task {
        name: "recordings",
        about: "recorded replies of model vendors",
        run: models::recordings,
    },
    Task {
        name: "models",
        about: "the official OpenAI clients, and a real model",
        run: models::models,
    },
    Task {
        name: "agents",
        about: "kills all through a run, remote MCP servers, webhooks, and a real model",
        run: models::agents,
    },
    Task {
        name: "sandboxes",
        about: "the drivers' contract, and the tools on top",
        run: plugins::sandboxes,
    },
    Task {
        name: "knowledge",
        about: "hybrid search against its halves, with a real embedding model",
        run: models::knowledge,
    },
    Task {
        name: "peers",
        about: "aiortc and Chromium as peers, with real speech and an edge",
        run: devices::peers,
    },
    Task {
        name: "fleet",
        about: "200 devices through updates, telemetry, messages and a pet's week",
        run: devices::fleet,
    },
    Task {
        name: "schema",
        about: "Schemathesis, on every route of the OpenAPI document",
        run: clients::schema,
    },
    Task {
        name: "sdks",
        about: "each client SDK, from its package, in one scenario",
        run: clients::sdks,
    },
    Task { name: "console", about: "the web console, in Chromium", run: clients::console },
    Task {
        name: "ops",
        about: "what an operator relies on, such as traces and metrics",
        run: operations::ops,
    },
    Task {
        name: "cluster",
        about: "three nodes on real servers, through five faults",
        run: operations::cluster,
    },
    Task {
        name: "limits",
        about: "just past each stated limit, and overload, under a cap on memory",
        run: operations::limits,
    },
    Task { name: "crash", about: "200 kills in the middle of writes", run: operations::crash },
    Task {
        name: "soak",
        about: "20 minutes of mixed work, which must leak nothing",
        run: operations::soak,
    },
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
