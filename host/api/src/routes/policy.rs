use axum::Json;
use axum::extract::State;
use http::StatusCode;
use serde::{Deserialize, Serialize};
use tenon_types::Policy;
use tenon_types::view::{Approval, Rule};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{InWorkspace, Routes};
use crate::Shared;
use crate::extract::{JsonBody, Path, Who};
use crate::failure::Reply;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_rules))
        .routes(routes!(set_rule, remove_rule))
        .routes(routes!(list_approvals))
        .routes(routes!(get_approval))
        .routes(routes!(approve_call))
        .routes(routes!(deny_call))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfRule {
    /// The workspace's name.
    workspace: String,
    /// A tool's name, or a glob pattern.
    tools: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfApproval {
    /// The workspace's name.
    workspace: String,
    /// The approval's id.
    id: String,
}

#[derive(Serialize, ToSchema)]
struct Rules {
    rules: Vec<Rule>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewRule {
    policy: Policy,
}

#[derive(Serialize, ToSchema)]
struct Approvals {
    approvals: Vec<Approval>,
}

/// List the workspace's rules. A tool that none matches is allowed.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/policy", tag = "policy", params(InWorkspace),
    responses((status = 200, description = "By pattern", body = Rules)),
)]
async fn list_rules(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<Json<Rules>> {
    Ok(Json(Rules { rules: app.kernel.policy(&who, &at.workspace).await? }))
}

/// Allow some tools, deny them, or have each call approved.
#[utoipa::path(
    put, path = "/v1/workspaces/{workspace}/policy/{tools}", tag = "policy", params(OfRule), request_body = NewRule,
    responses((status = 200, description = "In force from the next call on", body = Rule)),
)]
async fn set_rule(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfRule>,
    JsonBody(new): JsonBody<NewRule>,
) -> Reply<Json<Rule>> {
    Ok(Json(app.kernel.set_rule(&who, &at.workspace, &at.tools, new.policy).await?))
}

/// Remove a rule.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/policy/{tools}", tag = "policy", params(OfRule),
    responses((status = 204, description = "Removed")),
)]
async fn remove_rule(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfRule>,
) -> Reply<StatusCode> {
    app.kernel.remove_rule(&who, &at.workspace, &at.tools).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the open approvals: all for an admin, and for others their own.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/approvals", tag = "policy", params(InWorkspace),
    responses((status = 200, description = "Oldest first", body = Approvals)),
)]
async fn list_approvals(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<Json<Approvals>> {
    Ok(Json(Approvals { approvals: app.agents.approvals(&who, &at.workspace).await? }))
}

/// Show an approval.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/approvals/{id}", tag = "policy", params(OfApproval),
    responses((status = 200, description = "With its arguments in full", body = Approval)),
)]
async fn get_approval(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfApproval>,
) -> Reply<Json<Approval>> {
    Ok(Json(app.agents.approval(&who, &at.workspace, &at.id).await?))
}

/// Let that call run once: an agent's at once, and any other when its caller repeats it within a day.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/approvals/{id}/approve", tag = "policy", params(OfApproval),
    responses((status = 200, description = "Approved", body = Approval)),
)]
async fn approve_call(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfApproval>,
) -> Reply<Json<Approval>> {
    Ok(Json(app.agents.decide(&who, &at.workspace, &at.id, true).await?))
}

/// Refuse that call. An agent is told so, and any other caller is refused for a day.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/approvals/{id}/deny", tag = "policy", params(OfApproval),
    responses((status = 200, description = "Denied", body = Approval)),
)]
async fn deny_call(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfApproval>,
) -> Reply<Json<Approval>> {
    Ok(Json(app.agents.decide(&who, &at.workspace, &at.id, false).await?))
}
