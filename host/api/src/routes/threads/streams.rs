use axum::body::Body;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use futures::stream;
use http::{HeaderMap, header};
use serde::Deserialize;
use serde_json::json;
use tenon_agent::{Export, Follower, Update};
use tenon_types::Error;
use tenon_types::agent::{Delta, Event, Transcript};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::OfThread;
use crate::extract::{Path, Query, Who};
use crate::failure::{Failure, Reply};
use crate::routes::Routes;
use crate::{Shared, event_stream};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(follow_thread)).routes(routes!(export_thread))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Position {
    /// The last event that you have. Absent, it begins with the first.
    after: Option<u64>,
    /// Ends the stream after this event, and leaves out deltas.
    through: Option<u64>,
}

/// The data of one server-sent event.
#[derive(ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes the stream")]
enum ThreadUpdate {
    Event(Box<Event>),
    Delta(Delta),
    /// The deltas since the last message are void.
    Reset {
        #[schema(inline)]
        r#type: ResetType,
    },
    /// The last, as `error`.
    Failure(Failure),
}

#[derive(ToSchema)]
#[schema(rename_all = "snake_case")]
#[expect(dead_code, reason = "it only describes the stream")]
enum ResetType {
    Reset,
}

/// Follow a thread. Without `through`, the stream ends only with an `error` event or with the host.
///
/// Each stored event has its `id`, and its type as `event`. `delta` has neither id nor storage.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/threads/{id}/events", tag = "threads",
    params(OfThread, Position, ("Last-Event-ID" = Option<u64>, Header, description = "It goes before `after`")),
    responses((status = 200, description = "Server-sent events", body = ThreadUpdate, content_type = "text/event-stream")),
)]
async fn follow_thread(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfThread>,
    Query(position): Query<Position>,
    headers: HeaderMap,
) -> Reply<Response> {
    let after = event_stream::resumed_after(&headers)?.or(position.after).unwrap_or_default();
    let follower = app.agents.follow(&who, &at.workspace, &at.id, after).await?;
    let through = position.through;
    let is_wanted = move |update: &Update| match update {
        Update::Event(event) => through.is_none_or(|last| event.id <= last),
        Update::Delta(_) | Update::Reset => through.is_none(),
    };
    let next = move |follower: Option<Follower>| async move {
        let mut follower = follower.filter(|it| through.is_none_or(|last| it.place() < last))?;
        Some(match follower.next().await {
            Ok(updates) if updates.is_empty() => (event_stream::KEEP_ALIVE.into(), Some(follower)),
            Ok(updates) => {
                (updates.into_iter().filter(is_wanted).map(frame).collect(), Some(follower))
            }
            Err(error) => (event_stream::error_frame(&error), None),
        })
    };
    Ok(event_stream::respond(&app, stream::unfold(Some(follower), next)))
}

/// JSON holds no line break, so the data stays within its event.
fn frame(update: Update) -> String {
    match update {
        Update::Event(event) => {
            let data = json!(event);
            format!(
                "id: {}\nevent: {}\ndata: {data}\n\n",
                event.id,
                data["type"].as_str().unwrap_or_default()
            )
        }
        Update::Delta(delta) => format!("event: delta\ndata: {}\n\n", json!(delta)),
        Update::Reset => "event: reset\ndata: {\"type\":\"reset\"}\n\n".into(),
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct ExportOptions {
    /// `json`, which is the default, or `markdown`.
    format: Option<String>,
}

/// Download a whole thread.
#[utoipa::path(
    get, path = "/v1/workspaces/{workspace}/threads/{id}/export", tag = "threads", params(OfThread, ExportOptions),
    responses((status = 200, description = "The thread", content((Transcript = "application/json"), (String = "text/markdown")))),
)]
async fn export_thread(
    State(app): Shared,
    Who(who): Who,
    Path(at): Path<OfThread>,
    Query(options): Query<ExportOptions>,
) -> Reply<Response> {
    let (is_markdown, media_type) =
        match options.format.map(|it| it.to_ascii_lowercase()).as_deref() {
            None | Some("json") => (false, "application/json"),
            Some("markdown" | "md") => (true, "text/markdown; charset=utf-8"),
            Some(_) => return Err(Error::invalid("the format is `json` or `markdown`").into()),
        };
    let export = app.agents.export(&who, &at.workspace, &at.id, is_markdown).await?;
    let next = |mut export: Export| async {
        Ok::<_, Error>(export.next().await?.map(|piece| (piece, export)))
    };
    let headers = [(header::CONTENT_TYPE, media_type), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
    Ok((headers, Body::from_stream(stream::try_unfold(export, next))).into_response())
}
