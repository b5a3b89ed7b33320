use axum::Json;
use axum::extract::State;
use http::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};
use tenon_kernel::Hook;
use tenon_types::agent::{Firing, Trigger, TriggerSummary};
use tenon_types::limits::{KIB, SizeLimit};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{InWorkspace, Named, Routes};
use crate::extract::{JsonBody, Path, Query, Upload, Who};
use crate::failure::Reply;
use crate::{App, Shared};

const PAYLOAD: SizeLimit = SizeLimit { what: "a webhook's body", bytes: 128 * KIB, flag: None };

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_triggers))
        .routes(routes!(get_trigger, set_trigger, remove_trigger))
        .routes(routes!(pause_trigger))
        .routes(routes!(resume_trigger))
        .routes(routes!(run_trigger))
        .routes(routes!(list_firings))
        .routes(routes!(receive_webhook))
}

fn at_site(app: &App, headers: &HeaderMap, trigger: TriggerSummary) -> TriggerSummary {
    TriggerSummary { hook_url: trigger.hook_url.map(|path| app.site(headers) + &path), ..trigger }
}

#[derive(Serialize, ToSchema)]
struct Triggers {
    triggers: Vec<TriggerSummary>,
}

/// List triggers: all for an admin, and for others their own.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/triggers", tag = "triggers", params(InWorkspace),
    responses((status = 200, description = "By name", body = Triggers)),
)]
async fn list_triggers(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    headers: HeaderMap,
) -> Reply<Json<Triggers>> {
    let triggers = app.kernel.triggers(&who, &at.workspace)?.into_iter();
    Ok(Json(Triggers { triggers: triggers.map(|it| at_site(&app, &headers, it)).collect() }))
}

/// Show a trigger.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/triggers/{name}", tag = "triggers", params(Named),
    responses((status = 200, description = "The trigger", body = TriggerSummary)),
)]
async fn get_trigger(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
    headers: HeaderMap,
) -> Reply<Json<TriggerSummary>> {
    Ok(Json(at_site(&app, &headers, app.kernel.trigger(&who, &at.workspace, &at.name)?)))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct TriggerOptions {
    /// Replaces the secret that signs its webhooks.
    #[serde(default)]
    renew_secret: bool,
}

/// Add a trigger, or replace the one of that name. It runs as you.
#[utoipa::path(
    put, path = "/v1/workspaces/{workspace}/triggers/{name}", tag = "triggers", params(Named, TriggerOptions), request_body = Trigger,
    responses((status = 200, description = "With its secret, where that is new", body = TriggerSummary)),
)]
async fn set_trigger(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
    Query(options): Query<TriggerOptions>,
    headers: HeaderMap,
    JsonBody(trigger): JsonBody<Trigger>,
) -> Reply<Json<TriggerSummary>> {
    if let Some(project) = &trigger.project {
        app.agents.project(&who, &at.workspace, project).await?;
    }
    let set = app
        .kernel
        .set_trigger(&who, &at.workspace, &at.name, trigger, options.renew_secret)
        .await?;
    Ok(Json(at_site(&app, &headers, set)))
}

/// Remove a trigger, with its history.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/triggers/{name}", tag = "triggers", params(Named),
    responses((status = 204, description = "Removed")),
)]
async fn remove_trigger(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
) -> Reply<StatusCode> {
    app.kernel.remove_trigger(&who, &at.workspace, &at.name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Keep a trigger from firing.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/triggers/{name}/pause", tag = "triggers", params(Named),
    responses((status = 200, description = "Paused", body = TriggerSummary)),
)]
async fn pause_trigger(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
    headers: HeaderMap,
) -> Reply<Json<TriggerSummary>> {
    Ok(Json(at_site(
        &app,
        &headers,
        app.kernel.pause_trigger(&who, &at.workspace, &at.name, true).await?,
    )))
}

/// Let it fire again, from its next slot on.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/triggers/{name}/resume", tag = "triggers", params(Named),
    responses((status = 200, description = "Resumed", body = TriggerSummary)),
)]
async fn resume_trigger(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
    headers: HeaderMap,
) -> Reply<Json<TriggerSummary>> {
    Ok(Json(at_site(
        &app,
        &headers,
        app.kernel.pause_trigger(&who, &at.workspace, &at.name, false).await?,
    )))
}

/// Fire a trigger now.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/triggers/{name}/run", tag = "triggers", params(Named),
    responses((status = 200, description = "It is on disk, and its history tells how it went", body = Firing)),
)]
async fn run_trigger(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
) -> Reply<Json<Firing>> {
    Ok(Json(app.kernel.run_trigger(&who, &at.workspace, &at.name).await?))
}

#[derive(Serialize, ToSchema)]
struct Firings {
    firings: Vec<Firing>,
}

/// List a trigger's last 100 firings.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/triggers/{name}/history", tag = "triggers", params(Named),
    responses((status = 200, description = "Newest first", body = Firings)),
)]
async fn list_firings(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<Named>,
) -> Reply<Json<Firings>> {
    Ok(Json(Firings { firings: app.kernel.firings(&who, &at.workspace, &at.name).await? }))
}

/// Fire a trigger with a request that is signed as standardwebhooks.com describes.
#[utoipa::path(
    post, path = "/v1/hooks/{workspace}/{name}", tag = "triggers", request_body(content = String, content_type = "*/*"),
    params(Named, ("webhook-id" = String, Header), ("webhook-timestamp" = String, Header), ("webhook-signature" = String, Header)),
    responses((status = 200, description = "On disk. The same id again gives the same firing", body = Firing)),
)]
async fn receive_webhook(
    State(app): Shared,
    Path(at): Path<Named>,
    headers: HeaderMap,
    body: Upload,
) -> Reply<Json<Firing>> {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let (id, timestamp, signatures) =
        (header("webhook-id"), header("webhook-timestamp"), header("webhook-signature"));
    let hook = Hook { id, timestamp, signatures, body: &body.whole(PAYLOAD).await? };
    Ok(Json(app.kernel.receive_hook(&at.workspace, &at.name, hook).await?))
}
