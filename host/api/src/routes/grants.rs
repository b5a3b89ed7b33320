use axum::Json;
use axum::extract::State;
use http::StatusCode;
use serde::{Deserialize, Serialize};
use tenon_types::view::{Enable, Enabled};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{InWorkspace, Routes};
use crate::Shared;
use crate::extract::{JsonBody, Path, Query, Who};
use crate::failure::Reply;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_enabled)).routes(routes!(enable_plugin, disable_plugin))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfBinding {
    /// The workspace's name.
    workspace: String,
    /// The plugin's name, or the name of a second copy.
    name: String,
}

#[derive(Serialize, ToSchema)]
struct EnabledPlugins {
    plugins: Vec<Enabled>,
}

/// List the enabled plugins with their grants.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/plugins", tag = "grants", params(InWorkspace),
    responses((status = 200, description = "By name", body = EnabledPlugins)),
)]
async fn list_enabled(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<Json<EnabledPlugins>> {
    Ok(Json(EnabledPlugins { plugins: app.kernel.enabled(&who, &at.workspace).await? }))
}

/// Enable a plugin, or add to its grant.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/plugins/{name}", tag = "grants", params(OfBinding), request_body = Enable,
    responses((status = 200, description = "The whole grant, and the tools that it gives", body = Enabled)),
)]
async fn enable_plugin(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfBinding>,
    JsonBody(request): JsonBody<Enable>,
) -> Reply<Json<Enabled>> {
    Ok(Json(app.kernel.enable(&who, &at.workspace, at.name.parse()?, request).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Disabling {
    /// Also deletes what it has stored here. This works for a service that is disabled already.
    #[serde(default)]
    delete_data: bool,
}

/// Disable a plugin. What it stored is kept, unless `delete_data` is set.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/plugins/{name}", tag = "grants", params(OfBinding, Disabling),
    responses((status = 204, description = "Disabled")),
)]
async fn disable_plugin(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfBinding>,
    Query(how): Query<Disabling>,
) -> Reply<StatusCode> {
    app.kernel.disable(&who, &at.workspace, &at.name, how.delete_data).await?;
    Ok(StatusCode::NO_CONTENT)
}
