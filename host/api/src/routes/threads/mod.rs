mod links;
mod messages;
mod streams;

use axum::Json;
use axum::extract::State;
use http::{HeaderMap, StatusCode};
use serde::Deserialize;
use tenon_kernel::Action;
use tenon_types::agent::{NewThread, Thread, Threads};
use tenon_types::limits::SizeLimit;
use tenon_types::{Error, Result};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{InWorkspace, Routes};
use crate::extract::{JsonBody, Path, Query, Upload, Who};
use crate::failure::Reply;
use crate::{App, Shared};

const USUAL_PAGE: usize = 50;
const LARGEST_PAGE: usize = 200;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_threads, create_thread))
        .routes(routes!(get_thread, rename_thread, delete_thread))
        .routes(routes!(cancel_run))
        .routes(routes!(retry_run))
        .merge(messages::routes())
        .merge(streams::routes())
        .merge(links::routes())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfThread {
    /// The workspace's name.
    workspace: String,
    /// The thread's id.
    id: String,
}

fn page_size(limit: Option<usize>) -> Result<usize> {
    let size = Some(limit.unwrap_or(USUAL_PAGE)).filter(|size| (1..=LARGEST_PAGE).contains(size));
    size.ok_or_else(|| Error::invalid(format!("`limit` is from 1 to {LARGEST_PAGE}")))
}

fn idempotency_key(headers: &HeaderMap) -> Result<Option<&str>> {
    let key = headers.get("idempotency-key").map(|key| key.to_str()).transpose();
    key.map_err(|_| Error::invalid("an idempotency key is ASCII text"))
}

fn message_limit(app: &App) -> SizeLimit {
    SizeLimit { what: "a message with its attachments", ..app.kernel.limits().payload_limit() }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ThreadPage {
    /// Its id or its name. Absent, the threads that you have created.
    project: Option<String>,
    /// The `next` of the page before.
    before: Option<String>,
    /// 50 if absent, and 200 at most.
    limit: Option<usize>,
}

/// List threads.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/threads", tag = "threads", params(InWorkspace, ThreadPage),
    responses((status = 200, description = "Newest first", body = Threads)),
)]
async fn list_threads(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    Query(ThreadPage { project, before, limit }): Query<ThreadPage>,
) -> Reply<Json<Threads>> {
    Ok(Json(
        app.agents
            .threads(&who, &at.workspace, project.as_deref(), before.as_deref(), page_size(limit)?)
            .await?,
    ))
}

/// Create a thread, and with `message` begin its first run.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/threads", tag = "threads", request_body = NewThread,
    params(InWorkspace, ("Idempotency-Key" = Option<String>, Header, description = "The same request with the same key makes no second thread")),
    responses((status = 200, description = "On disk", body = Thread)),
)]
async fn create_thread(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<InWorkspace>,
    headers: HeaderMap,
    body: Upload,
) -> Reply<Json<Thread>> {
    app.kernel.authorise(&who, &at.workspace, Action::Chat)?;
    let new = body.json(message_limit(&app)).await?;
    Ok(Json(app.agents.create_thread(&who, &at.workspace, new, idempotency_key(&headers)?).await?))
}

/// Show a thread, with its last run.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/threads/{id}", tag = "threads", params(OfThread),
    responses((status = 200, description = "The thread", body = Thread)),
)]
async fn get_thread(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfThread>,
) -> Reply<Json<Thread>> {
    Ok(Json(app.agents.thread(&who, &at.workspace, &at.id).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ThreadChange {
    title: String,
}

/// Give a thread another title.
#[utoipa::path(
    patch, path = "/v1/workspaces/{workspace}/threads/{id}", tag = "threads", params(OfThread), request_body = ThreadChange,
    responses((status = 200, description = "As it now is", body = Thread)),
)]
async fn rename_thread(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfThread>,
    JsonBody(change): JsonBody<ThreadChange>,
) -> Reply<Json<Thread>> {
    Ok(Json(app.agents.rename(&who, &at.workspace, &at.id, &change.title).await?))
}

/// Delete a thread, with its links, its attachments and its sub-agents' threads.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/threads/{id}", tag = "threads", params(OfThread),
    responses((status = 204, description = "Deleted, and its run is cancelled")),
)]
async fn delete_thread(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfThread>,
) -> Reply<StatusCode> {
    app.agents.delete_thread(&who, &at.workspace, &at.id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Stop the run that is under way: its model, its tools and its sub-agents.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/threads/{id}/cancel", tag = "threads", params(OfThread),
    responses((status = 200, description = "No run is under way", body = Thread)),
)]
async fn cancel_run(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfThread>,
) -> Reply<Json<Thread>> {
    Ok(Json(app.agents.cancel(&who, &at.workspace, &at.id).await?))
}

/// Go on from where a run failed or was cancelled.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/threads/{id}/retry", tag = "threads", params(OfThread),
    responses((status = 200, description = "With the new run", body = Thread)),
)]
async fn retry_run(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfThread>,
) -> Reply<Json<Thread>> {
    Ok(Json(app.agents.retry(&who, &at.workspace, &at.id).await?))
}
