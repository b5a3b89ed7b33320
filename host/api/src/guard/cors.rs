//! The headers that let an allowed page read its replies. It cannot send a cookie.

use axum::response::{IntoResponse, Response};
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Method, StatusCode, header};

const READABLE: &str = "accept-ranges, content-range, link, location, mcp-session-id, retry-after, \
    www-authenticate, x-request-id";

/// A browser asks first, and without the token.
pub(super) fn answer_preflight(head: &Parts) -> Option<Response> {
    let asked = &head.headers;
    if head.method != Method::OPTIONS || !asked.contains_key(header::ACCESS_CONTROL_REQUEST_METHOD)
    {
        return None;
    }
    let allowed = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, PUT, PATCH, DELETE"),
        (header::ACCESS_CONTROL_MAX_AGE, "600"),
    ];
    let headers = asked.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    let headers = headers.map(|names| [(header::ACCESS_CONTROL_ALLOW_HEADERS, names)]);
    Some((StatusCode::NO_CONTENT, allowed, headers, ()).into_response())
}

pub(super) fn allow(origin: HeaderValue, headers: &mut HeaderMap) {
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static(READABLE));
    headers.append(header::VARY, HeaderValue::from_static("origin"));
}
