use axum::Json;
use axum::extract::State;
use axum::response::IntoResponse;
use http::header;
use serde::Deserialize;
use tenon_kernel::{Action, Applying};
use tenon_types::limits::MIB;
use tenon_types::view::{Applied, Plan};
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::plugins::OfPlugin;
use super::{Binary, Routes};
use crate::Shared;
use crate::extract::{Path, Query, Upload, Who};
use crate::failure::Reply;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(export_plan, apply_plan)).routes(routes!(get_component))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ApplyOptions {
    /// Checks everything, and changes nothing.
    #[serde(default)]
    dry_run: bool,
    /// Also removes, from the workspaces that the plan names, what it does not name in them.
    #[serde(default)]
    prune: bool,
}

/// Get the host's set-up, without any secret's value.
#[utoipa::path(get, path = "/v1/plan", tag = "plans", responses((status = 200, description = "As it is now", body = Plan)))]
async fn export_plan(State(app): Shared, Who(who): Who) -> Reply<Json<Plan>> {
    Ok(Json(app.kernel.export(&who)?))
}

/// Make the host match a plan: all of it, or none.
#[utoipa::path(
    post, path = "/v1/plan", tag = "plans", params(ApplyOptions), request_body = Plan,
    responses((status = 200, description = "The difference", body = Applied)),
)]
async fn apply_plan(
    State(app): Shared,
    Who(who): Who,
    Query(ApplyOptions { dry_run, prune }): Query<ApplyOptions>,
    body: Upload,
) -> Reply<Json<Applied>> {
    app.kernel.authorise_host(&who, Action::ApplyPlans)?;
    let mut limit = app.kernel.limits().component_limit();
    // In base64, and with room for all the rest.
    (limit.what, limit.bytes) = ("a plan with its new components", limit.bytes / 3 * 4 + 16 * MIB);
    Ok(Json(app.kernel.apply(&who, body.json(limit).await?, Applying { dry_run, prune }).await?))
}

/// Download a plugin's current version.
#[utoipa::path(
    get, path = "/v1/plugins/{plugin}/component", tag = "plans", params(OfPlugin),
    responses((status = 200, description = "The file", body = inline(Binary), content_type = "application/wasm")),
)]
async fn get_component(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfPlugin>,
) -> Reply<impl IntoResponse> {
    Ok((
        [(header::CONTENT_TYPE, "application/wasm")],
        app.kernel.component(&who, &at.plugin).await?,
    ))
}
