use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::response::IntoResponse;
use http::header;
use tenon_types::view::Nodes;
use utoipa_axum::routes;

use super::{Binary, Routes};
use crate::Shared;
use crate::extract::Who;
use crate::failure::Reply;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(take_backup)).routes(routes!(list_nodes))
}

/// Take a backup of all that the host has stored.
///
/// It lacks the master key. A failure on the way cuts it short, which `tenon restore --verify` finds.
#[utoipa::path(
    post, path = "/v1/backups", tag = "host",
    responses((status = 200, description = "A `.tar.gz`", body = inline(Binary), content_type = "application/gzip")),
)]
async fn take_backup(State(app): Shared, Who(who): Who) -> Reply<impl IntoResponse> {
    let pieces = app.kernel.back_up(&who).await?;
    Ok(([(header::CONTENT_TYPE, "application/gzip")], Body::from_stream(pieces)))
}

/// List the nodes of the cluster.
#[utoipa::path(get, path = "/v1/nodes", tag = "host", responses((status = 200, description = "Oldest first", body = Nodes)))]
async fn list_nodes(State(app): Shared, Who(who): Who) -> Reply<Json<Nodes>> {
    Ok(Json(app.kernel.nodes(&who)?))
}
