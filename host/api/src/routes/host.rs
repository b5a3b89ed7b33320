use std::fmt::Write;

use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use http::header;
use serde::Serialize;
use tenon_types::{Code, Error};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use crate::Shared;
use crate::extract::Who;
use crate::failure::Reply;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(health)).routes(routes!(readiness)).routes(routes!(metrics))
}

#[derive(Serialize, ToSchema)]
struct Health {
    status: &'static str,
    version: &'static str,
}

const WELL: Health = Health { status: "ok", version: env!("CARGO_PKG_VERSION") };

/// Whether the process answers.
#[utoipa::path(get, path = "/healthz", tag = "host", responses((status = 200, description = "It does", body = Health)))]
async fn health() -> Json<Health> {
    Json(WELL)
}

/// Whether the plugins are loaded.
///
/// Until they are, this gives 503 and requests that need a plugin wait. It also gives 503 once the host is told to stop.
#[utoipa::path(get, path = "/readyz", tag = "host", responses((status = 200, description = "They are", body = Health)))]
async fn readiness(State(app): Shared) -> Reply<Json<Health>> {
    if app.kernel.is_draining() {
        return Err(Error::new(Code::Unavailable, "the host is stopping").into());
    }
    if !app.kernel.is_ready() {
        return Err(Error::new(Code::Unavailable, "the host is loading its plugins").into());
    }
    Ok(Json(WELL))
}

/// Counters, in Prometheus's text format.
#[utoipa::path(get, path = "/metrics", tag = "host", responses((status = 200, description = "The counters", body = String)))]
async fn metrics(State(app): Shared, Who(who): Who) -> Reply<impl IntoResponse> {
    let now = app.kernel.metrics(&who)?;
    let calls = [
        (r#"{outcome="succeeded"}"#, now.calls_succeeded),
        (r#"{outcome="failed"}"#, now.calls_failed),
        (r#"{outcome="refused"}"#, now.calls_refused),
    ];
    let families = [
        ("calls_total", "Tool calls that have ended.", calls.as_slice()),
        ("calls_running", "Clients' tool calls in progress.", &[("", now.calls_running)]),
        ("compilations_total", "Components compiled since the start.", &[("", now.compilations)]),
        (
            "connections",
            "Open connections, peers' among them.",
            &[("", app.connections.len() as u64)],
        ),
        ("plugins", "Installed plugins.", &[("", now.plugins)]),
        ("workspaces", "Workspaces.", &[("", now.workspaces)]),
    ];
    let mut text = String::new();
    for (name, help, samples) in families {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let _ = writeln!(text, "# HELP tenon_{name} {help}\n# TYPE tenon_{name} {kind}");
        for (labels, value) in samples {
            let _ = writeln!(text, "tenon_{name}{labels} {value}");
        }
    }
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], text))
}
