use axum::Json;
use axum::extract::State;
use http::StatusCode;
use serde::{Deserialize, Serialize};
use tenon_kernel::Saving;
use tenon_types::agent::{Agent, AgentSummary, AgentVersion, Comparison, NewAgent};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{InWorkspace, Named, Routes};
use crate::Shared;
use crate::extract::{JsonBody, Path, Query, Who};
use crate::failure::Reply;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_agents, create_agent))
        .routes(routes!(get_agent, edit_agent, delete_agent))
        .routes(routes!(list_agent_versions))
        .routes(routes!(compare_agent_versions))
        .routes(routes!(activate_agent))
        .routes(routes!(roll_back_agent))
}

#[derive(Serialize, ToSchema)]
struct Agents {
    agents: Vec<AgentSummary>,
}

/// List the workspace's agents, but for the built-in `builder`.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/agents", tag = "agents", params(InWorkspace),
    responses((status = 200, description = "By name", body = Agents)),
)]
async fn list_agents(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<Json<Agents>> {
    Ok(Json(Agents { agents: app.kernel.agents(&who, &at.workspace).await? }))
}

/// Create an agent.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/agents", tag = "agents", params(InWorkspace), request_body = NewAgent,
    responses((status = 200, description = "At version 1", body = AgentSummary)),
)]
async fn create_agent(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    JsonBody(mut fields): JsonBody<serde_json::Map<String, serde_json::Value>>,
) -> Reply<Json<AgentSummary>> {
    // Read apart, since serde would pass over the unknown keys of a flattened definition.
    let name = fields.remove("name").unwrap_or_default();
    let name =
        name.as_str().ok_or_else(|| tenon_types::Error::invalid("an agent needs a `name`"))?;
    let definition = tenon_types::json::typed(fields.into(), "the request's body")?;
    Ok(Json(app.kernel.save_agent(&who, &at.workspace, name, definition, Saving::Create).await?))
}

/// Show an agent's active version.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/agents/{name}", tag = "agents", params(Named),
    responses((status = 200, description = "The agent", body = AgentSummary)),
)]
async fn get_agent(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
) -> Reply<Json<AgentSummary>> {
    Ok(Json(app.kernel.agent(&who, &at.workspace, &at.name).await?))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct EditOptions {
    /// With `false`, the active version stays as it is.
    activate: Option<bool>,
}

/// Save a new version of an agent, or create it.
#[utoipa::path(
    put, path = "/v1/workspaces/{workspace}/agents/{name}", tag = "agents", params(Named, EditOptions), request_body = Agent,
    responses((status = 200, description = "Runs that are under way keep their version", body = AgentSummary)),
)]
async fn edit_agent(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
    Query(options): Query<EditOptions>,
    JsonBody(definition): JsonBody<Agent>,
) -> Reply<Json<AgentSummary>> {
    let saving = if options.activate == Some(false) { Saving::Draft } else { Saving::Activate };
    Ok(Json(app.kernel.save_agent(&who, &at.workspace, &at.name, definition, saving).await?))
}

/// Delete an agent and its versions. Its threads stay.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/agents/{name}", tag = "agents", params(Named),
    responses((status = 204, description = "Deleted")),
)]
async fn delete_agent(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
) -> Reply<StatusCode> {
    app.kernel.delete_agent(&who, &at.workspace, &at.name).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct VersionPage {
    /// Only those with a lower number.
    before: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct AgentVersions {
    versions: Vec<AgentVersion>,
}

/// List an agent's versions, 50 at a time.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/agents/{name}/versions", tag = "agents", params(Named, VersionPage),
    responses((status = 200, description = "Newest first", body = AgentVersions)),
)]
async fn list_agent_versions(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
    Query(page): Query<VersionPage>,
) -> Reply<Json<AgentVersions>> {
    Ok(Json(AgentVersions {
        versions: app.kernel.agent_versions(&who, &at.workspace, &at.name, page.before).await?,
    }))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Between {
    /// Absent, the one before `to`.
    from: Option<u32>,
    /// Absent, the active one.
    to: Option<u32>,
}

/// Compare two versions of an agent.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/agents/{name}/compare", tag = "agents", params(Named, Between),
    responses((status = 200, description = "The fields that differ", body = Comparison)),
)]
async fn compare_agent_versions(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
    Query(Between { from, to }): Query<Between>,
) -> Reply<Json<Comparison>> {
    Ok(Json(app.kernel.compare_agent(&who, &at.workspace, &at.name, [from, to]).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Activation {
    version: u32,
}

/// Choose the version that new runs use.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/agents/{name}/activate", tag = "agents", params(Named), request_body = Activation,
    responses((status = 200, description = "At that version", body = AgentSummary)),
)]
async fn activate_agent(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
    JsonBody(Activation { version }): JsonBody<Activation>,
) -> Reply<Json<AgentSummary>> {
    Ok(Json(app.kernel.activate_agent(&who, &at.workspace, &at.name, Some(version)).await?))
}

/// Go back to the version that was active before.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/agents/{name}/rollback", tag = "agents", params(Named),
    responses((status = 200, description = "At that version", body = AgentSummary)),
)]
async fn roll_back_agent(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
) -> Reply<Json<AgentSummary>> {
    Ok(Json(app.kernel.activate_agent(&who, &at.workspace, &at.name, None).await?))
}
