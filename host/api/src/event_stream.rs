//! What the routes that give server-sent events share.

use std::convert::Infallible;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt};
use http::{HeaderMap, header};
use serde_json::json;
use tenon_types::{Error, Result};

use crate::App;

/// A comment, which keeps proxies from closing a quiet stream.
pub(crate) const KEEP_ALIVE: &str = ":\n\n";

/// The `Last-Event-ID` of a client that has reconnected.
pub(crate) fn resumed_after(headers: &HeaderMap) -> Result<Option<u64>> {
    let given = headers.get("last-event-id").filter(|id| !id.is_empty());
    let number = given.map(|id| id.to_str().ok().and_then(|id| id.parse().ok()));
    number
        .map(|it| it.ok_or_else(|| Error::invalid("Last-Event-ID has to be the id of an event")))
        .transpose()
}

pub(crate) fn error_frame(error: &Error) -> String {
    format!("event: error\ndata: {}\n\n", json!({ "error": error }))
}

/// It ends with the host, if not sooner.
pub(crate) fn respond(app: &App, frames: impl Stream<Item = String> + Send + 'static) -> Response {
    let frames = frames.take_until(app.stopping.child_token().cancelled_owned());
    let headers =
        [(header::CONTENT_TYPE, "text/event-stream"), (header::CACHE_CONTROL, "no-cache")];
    let body = Body::from_stream(frames.map(Ok::<_, Infallible>));
    (headers, [("x-accel-buffering", "no")], body).into_response()
}
