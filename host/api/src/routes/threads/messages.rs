use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use http::{HeaderMap, header};
use serde::Deserialize;
use tenon_kernel::Action;
use tenon_types::agent::{Messages, NewMessage, Receipt};
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{OfThread, idempotency_key, message_limit, page_size};
use crate::Shared;
use crate::extract::{Path, Query, Upload, Who};
use crate::failure::Reply;
use crate::routes::{Binary, Routes};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_messages, send_message)).routes(routes!(get_blob))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct MessagePage {
    /// The `next` of the page before. Absent, the newest.
    before: Option<u64>,
    /// 50 if absent, and 200 at most.
    limit: Option<usize>,
}

/// List a thread's messages, also those that a summary has replaced for the model.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/threads/{id}/messages", tag = "threads", params(OfThread, MessagePage),
    responses((status = 200, description = "One page", body = Messages)),
)]
async fn list_messages(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfThread>,
    Query(page): Query<MessagePage>,
) -> Reply<Json<Messages>> {
    Ok(Json(
        app.agents
            .messages(&who, &at.workspace, &at.id, page.before, page_size(page.limit)?)
            .await?,
    ))
}

/// Send a message. The answer comes among the thread's events.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/threads/{id}/messages", tag = "threads", request_body = NewMessage,
    params(OfThread, ("Idempotency-Key" = Option<String>, Header, description = "The same message with the same key is sent once")),
    responses((status = 200, description = "On disk", body = Receipt)),
)]
async fn send_message(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfThread>,
    headers: HeaderMap,
    body: Upload,
) -> Reply<Json<Receipt>> {
    app.kernel.authorise(&who, &at.workspace, Action::Chat)?;
    let message = body.json(message_limit(&app)).await?;
    Ok(Json(
        app.agents.send(&who, &at.workspace, &at.id, message, idempotency_key(&headers)?).await?,
    ))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfBlob {
    /// The workspace's name.
    workspace: String,
    /// The thread's id.
    id: String,
    /// As a message gives it.
    blob: String,
}

/// Download an attachment, or the whole of a long result.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/threads/{id}/blobs/{blob}", tag = "threads", params(OfBlob),
    responses((status = 200, description = "Its bytes", body = inline(Binary), content_type = "application/octet-stream")),
)]
async fn get_blob(State(app): Shared, Who(who): Who, Path(at): Path<OfBlob>) -> Reply<Response> {
    let bytes = app.agents.blob(&who, &at.workspace, &at.id, &at.blob).await?;
    Ok(([(header::X_CONTENT_TYPE_OPTIONS, "nosniff")], bytes).into_response())
}
