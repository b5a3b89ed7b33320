use axum::Json;
use axum::extract::State;
use axum::response::Response;
use futures::{StreamExt, stream};
use http::{HeaderMap, StatusCode};
use serde::Deserialize;
use serde_json::json;
use tenon_kernel::Following;
use tenon_types::service::ServiceEvent;
use tenon_types::view::DeadLetters;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use crate::extract::{Path, Query, Who};
use crate::failure::{Failure, Reply};
use crate::routes::Routes;
use crate::{Shared, event_stream};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(follow_service))
        .routes(routes!(list_dead_letters))
        .routes(routes!(retry_dead_letter))
        .routes(routes!(delete_dead_letter))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfService {
    /// The workspace's name.
    workspace: String,
    /// The name that the service is enabled as.
    service: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct OfLetter {
    /// The workspace's name.
    workspace: String,
    /// The name that the service is enabled as.
    service: String,
    id: String,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Interest {
    /// The last event that you have, or 0 for all that are kept. Absent, only new ones.
    after: Option<u64>,
    /// A glob pattern.
    topic: Option<String>,
}

/// The data of one server-sent event.
#[derive(ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes the stream")]
enum ServiceUpdate {
    Event(Box<ServiceEvent>),
    /// The last, as `error`.
    Failure(Box<Failure>),
}

/// Follow the events that a service publishes for you.
///
/// The first frame has only the `id` at which the stream begins. Each event has its `id`, and no
/// `event` field. The stream ends only with an `error` event or with the host.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/services/{service}/events", tag = "services",
    params(OfService, Interest, ("Last-Event-ID" = Option<u64>, Header, description = "It goes before `after`")),
    responses((status = 200, description = "Server-sent events", body = ServiceUpdate, content_type = "text/event-stream")),
)]
async fn follow_service(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfService>,
    Query(interest): Query<Interest>,
    headers: HeaderMap,
) -> Reply<Response> {
    let after = event_stream::resumed_after(&headers)?.or(interest.after);
    let (service, topics) = ((&*at.workspace, &*at.service), interest.topic.as_slice());
    let following = app.kernel.follow_service(&who, service, topics, after).await?;
    let start = format!("id: {}\n\n", following.place());
    let frame = |event: ServiceEvent| format!("id: {}\ndata: {}\n\n", event.id, json!(event));
    let next = move |following: Option<Following>| async move {
        let mut following = following?;
        Some(match following.next().await {
            Ok(events) if events.is_empty() => (event_stream::KEEP_ALIVE.into(), Some(following)),
            Ok(events) => (events.into_iter().map(frame).collect(), Some(following)),
            Err(error) => (event_stream::error_frame(&error), None),
        })
    };
    Ok(event_stream::respond(
        &app,
        stream::iter([start]).chain(stream::unfold(Some(following), next)),
    ))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Position {
    /// The `next` of the page before.
    after: Option<String>,
}

/// List the events and timers that a service has failed at too often.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/services/{service}/dead-letters", tag = "services", params(OfService, Position),
    responses((status = 200, description = "Oldest first", body = DeadLetters)),
)]
async fn list_dead_letters(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfService>,
    Query(position): Query<Position>,
) -> Reply<Json<DeadLetters>> {
    Ok(Json(
        app.kernel
            .dead_letters(&who, (&at.workspace, &at.service), position.after.as_deref())
            .await?,
    ))
}

/// Have a dead letter delivered afresh.
#[utoipa::path(
    post, path = "/v1/workspaces/{workspace}/services/{service}/dead-letters/{id}/retry", tag = "services", params(OfLetter),
    responses((status = 204, description = "Queued")),
)]
async fn retry_dead_letter(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfLetter>,
) -> Reply<StatusCode> {
    app.kernel.settle_dead_letter(&who, (&at.workspace, &at.service), &at.id, true).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Delete a dead letter.
#[utoipa::path(
    delete, path = "/v1/workspaces/{workspace}/services/{service}/dead-letters/{id}", tag = "services", params(OfLetter),
    responses((status = 204, description = "Deleted")),
)]
async fn delete_dead_letter(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfLetter>,
) -> Reply<StatusCode> {
    app.kernel.settle_dead_letter(&who, (&at.workspace, &at.service), &at.id, false).await?;
    Ok(StatusCode::NO_CONTENT)
}
