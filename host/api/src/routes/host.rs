use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use http::header;
use serde::Serialize;
use tenon_observe::metrics::Page;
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
    let page = crate::metrics::page(&app.kernel.metrics(&who)?, app.connections.len());
    Ok(([(header::CONTENT_TYPE, Page::MEDIA_TYPE)], String::from(page)))
}
