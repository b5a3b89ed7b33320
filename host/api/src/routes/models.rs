use axum::Json;
use axum::extract::State;
use http::StatusCode;
use serde::{Deserialize, Serialize};
use tenon_kernel::UsageQuery;
use tenon_types::Timestamp;
use tenon_types::model::{Budget, Model, Spent, UsageRow};
use tenon_types::view::ModelSummary;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{InWorkspace, Named, Routes};
use crate::Shared;
use crate::extract::{JsonBody, Path, Query, Who};
use crate::failure::Reply;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_models))
        .routes(routes!(set_model, remove_model))
        .routes(routes!(get_usage))
        .routes(routes!(list_budgets))
        .routes(routes!(set_budget, remove_budget))
}

#[derive(Serialize, ToSchema)]
struct Models {
    models: Vec<ModelSummary>,
}

/// List the workspace's models.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/models", tag = "models", params(InWorkspace),
    responses((status = 200, description = "By name", body = Models)),
)]
async fn list_models(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<Json<Models>> {
    Ok(Json(Models { models: app.kernel.models(&who, &at.workspace).await? }))
}

/// Add a model, or replace the one of that name.
///
/// This grants its provider the origin of the base URL, and the secret.
#[utoipa::path(
    put, path = "/v1/workspaces/{workspace}/models/{name}", tag = "models", params(Named), request_body = Model,
    responses((status = 200, description = "In use from the next request on", body = ModelSummary)),
)]
async fn set_model(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
    JsonBody(model): JsonBody<Model>,
) -> Reply<Json<ModelSummary>> {
    Ok(Json(app.kernel.set_model(&who, &at.workspace, &at.name, model).await?))
}

/// Remove a model, and stop its requests.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/models/{name}", tag = "models", params(Named),
    responses((status = 204, description = "Removed")),
)]
async fn remove_model(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
) -> Reply<StatusCode> {
    app.kernel.remove_model(&who, &at.workspace, &at.name).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct UsageOptions {
    /// The first day, in UTC. Absent, the first of this month.
    #[param(value_type = Option<String>)]
    since: Option<Timestamp>,
    /// The last day.
    #[param(value_type = Option<String>)]
    until: Option<Timestamp>,
    /// Some of `day`, `person`, `token` and `model`, with commas. Absent, `model`.
    by: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct UsageRows {
    rows: Vec<UsageRow>,
}

/// Sum up what models were used for: all of it for an admin, and for others their own.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/usage", tag = "models", params(InWorkspace, UsageOptions),
    responses((status = 200, description = "In the order of day, person, token and model", body = UsageRows)),
)]
async fn get_usage(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    Query(UsageOptions { since, until, by }): Query<UsageOptions>,
) -> Reply<Json<UsageRows>> {
    let by = by.as_deref().unwrap_or("model").split(',').map(|it| it.trim().to_ascii_lowercase());
    let query = UsageQuery { since, until, by: by.filter(|it| !it.is_empty()).collect() };
    Ok(Json(UsageRows { rows: app.kernel.model_usage(&who, &at.workspace, query).await? }))
}

#[derive(Serialize, ToSchema)]
struct Budgets {
    budgets: Vec<Spent>,
}

/// List the budgets, with what has been spent of each.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/budgets", tag = "models", params(InWorkspace),
    responses((status = 200, description = "By name", body = Budgets)),
)]
async fn list_budgets(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
) -> Reply<Json<Budgets>> {
    Ok(Json(Budgets { budgets: app.kernel.budgets(&who, &at.workspace).await? }))
}

/// Set a budget.
#[utoipa::path(
    put, path = "/v1/workspaces/{workspace}/budgets/{name}", tag = "models", params(Named), request_body = Budget,
    responses((status = 204, description = "In force from the next request on")),
)]
async fn set_budget(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
    JsonBody(budget): JsonBody<Budget>,
) -> Reply<StatusCode> {
    app.kernel.set_budget(&who, &at.workspace, &at.name, Some(budget)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove a budget.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/budgets/{name}", tag = "models", params(Named),
    responses((status = 204, description = "Removed")),
)]
async fn remove_budget(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
) -> Reply<StatusCode> {
    app.kernel.set_budget(&who, &at.workspace, &at.name, None).await?;
    Ok(StatusCode::NO_CONTENT)
}
