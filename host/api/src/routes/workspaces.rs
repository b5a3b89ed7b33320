use axum::Json;
use axum::extract::State;
use http::StatusCode;
use serde::Serialize;
use tenon_types::Quota;
use tenon_types::view::{NewWorkspace, Usage, WorkspaceSummary};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{InWorkspace, Routes};
use crate::Shared;
use crate::extract::{JsonBody, Path, Who};
use crate::failure::Reply;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_workspaces, create_workspace))
        .routes(routes!(delete_workspace))
        .routes(routes!(get_quota, set_quota))
}

#[derive(Serialize, ToSchema)]
struct Workspaces {
    workspaces: Vec<WorkspaceSummary>,
}

/// List the workspaces that the token may see.
#[utoipa::path(get, path = "/v1/workspaces", tag = "workspaces", responses((status = 200, description = "By name", body = Workspaces)))]
async fn list_workspaces(State(app): Shared, Who(who): Who) -> Reply<Json<Workspaces>> {
    Ok(Json(Workspaces { workspaces: app.kernel.workspaces(&who).await? }))
}

/// Create a workspace.
#[utoipa::path(
    post, path = "/v1/workspaces", tag = "workspaces", request_body = NewWorkspace,
    responses((status = 201, description = "Created", body = WorkspaceSummary)),
)]
async fn create_workspace(
    State(app): Shared,
    Who(who): Who,
    JsonBody(request): JsonBody<NewWorkspace>,
) -> Reply<(StatusCode, Json<WorkspaceSummary>)> {
    Ok((StatusCode::CREATED, Json(app.kernel.create_workspace(&who, request).await?)))
}

/// Delete a workspace with its grants, secrets, tokens, files, records and plugins' data.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}", tag = "workspaces", params(InWorkspace),
    responses((status = 204, description = "Deleted")),
)]
async fn delete_workspace(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<StatusCode> {
    app.kernel.delete_workspace(&who, &at.workspace).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Show the workspace's quota, and measure what it uses.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/quota", tag = "workspaces", params(InWorkspace),
    responses((status = 200, description = "As of now", body = Usage)),
)]
async fn get_quota(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<Json<Usage>> {
    Ok(Json(app.kernel.usage(&who, &at.workspace).await?))
}

/// Replace the workspace's quota. Lowering it deletes nothing, and stops no call.
#[utoipa::path(
    put, path = "/v1/workspaces/{workspace}/quota", tag = "workspaces", params(InWorkspace), request_body = Quota,
    responses((status = 204, description = "In force")),
)]
async fn set_quota(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    JsonBody(quota): JsonBody<Quota>,
) -> Reply<StatusCode> {
    app.kernel.set_quota(&who, &at.workspace, quota).await?;
    Ok(StatusCode::NO_CONTENT)
}
