use axum::Json;
use axum::extract::State;
use http::StatusCode;
use serde::{Deserialize, Serialize};
use tenon_types::agent::{Project, ProjectChange};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{InWorkspace, Routes};
use crate::Shared;
use crate::extract::{JsonBody, Path, Who};
use crate::failure::Reply;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_projects, create_project)).routes(routes!(
        get_project,
        change_project,
        delete_project
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfProject {
    /// The workspace's name.
    workspace: String,
    /// Its id or its name.
    project: String,
}

#[derive(Serialize, ToSchema)]
struct Projects {
    projects: Vec<Project>,
}

/// List your projects, and those that are shared with you.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/projects", tag = "projects", params(InWorkspace),
    responses((status = 200, description = "The personal one, and then by name", body = Projects)),
)]
async fn list_projects(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<Json<Projects>> {
    Ok(Json(Projects { projects: app.agents.projects(&who, &at.workspace).await? }))
}

/// Create a project. Its files are at the workspace's routes for files, with `?project=`.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/projects", tag = "projects", params(InWorkspace), request_body = ProjectChange,
    responses((status = 200, description = "Created", body = Project)),
)]
async fn create_project(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    JsonBody(wanted): JsonBody<ProjectChange>,
) -> Reply<Json<Project>> {
    Ok(Json(app.agents.create_project(&who, &at.workspace, wanted).await?))
}

/// Show a project.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/projects/{project}", tag = "projects", params(OfProject),
    responses((status = 200, description = "The project", body = Project)),
)]
async fn get_project(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfProject>,
) -> Reply<Json<Project>> {
    Ok(Json(app.agents.project(&who, &at.workspace, &at.project).await?))
}

/// Rename a project of yours, or say whom it is shared with.
#[utoipa::path(
    patch, path = "/v1/workspaces/{workspace}/projects/{project}", tag = "projects", params(OfProject), request_body = ProjectChange,
    responses((status = 200, description = "As it now is", body = Project)),
)]
async fn change_project(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfProject>,
    JsonBody(wanted): JsonBody<ProjectChange>,
) -> Reply<Json<Project>> {
    Ok(Json(app.agents.change_project(&who, &at.workspace, &at.project, wanted).await?))
}

/// Delete a project of yours, with its files and threads.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/projects/{project}", tag = "projects", params(OfProject),
    responses((status = 204, description = "Deleted")),
)]
async fn delete_project(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfProject>,
) -> Reply<StatusCode> {
    app.agents.delete_project(&who, &at.workspace, &at.project).await?;
    Ok(StatusCode::NO_CONTENT)
}
