//! The few requests that the edge answers itself.

use std::convert::Infallible;

use bytes::Bytes;
use http::{HeaderValue, Method, Request, Response, StatusCode, header};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tenon_types::{Code, Error};
use tokio::time::timeout;

use crate::{HANDSHAKE_TIME, Stream};

pub(crate) type Reply = Response<Full<Bytes>>;

pub(crate) fn empty(status: StatusCode) -> Reply {
    let mut reply = Reply::default();
    *reply.status_mut() = status;
    reply
}

/// As the host would say it.
pub(crate) fn refusal(error: &Error) -> Reply {
    let status = StatusCode::from_u16(error.code.status()).unwrap_or(StatusCode::BAD_GATEWAY);
    let mut reply = empty(status).map(|_| serde_json::json!({ "error": error }).to_string().into());
    let headers = reply.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
    // It tells nothing of any host, so any page may read it.
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, header::RETRY_AFTER.into());
    headers.extend((error.code == Code::Unavailable).then_some((header::RETRY_AFTER, 1.into())));
    reply
}

/// A browser that is refused this never sends its request, and so its page cannot read the refusal.
pub(crate) fn to_preflight(request: &Request<Incoming>) -> Option<Reply> {
    let asked = request.headers();
    let method = asked.get(header::ACCESS_CONTROL_REQUEST_METHOD);
    let method = method.filter(|_| request.method() == Method::OPTIONS)?;
    let mut reply = empty(StatusCode::NO_CONTENT);
    let headers = reply.headers_mut();
    headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
    // The host checks the origin of whatever reaches it.
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    headers.insert(header::ACCESS_CONTROL_MAX_AGE, HeaderValue::from_static("0"));
    headers.insert(header::ACCESS_CONTROL_ALLOW_METHODS, method.clone());
    if let Some(names) = asked.get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
        headers.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, names.clone());
    }
    Some(reply)
}

/// For a connection that has one request, and little time for it.
pub(crate) async fn answer_once(
    stream: Box<dyn Stream>,
    answer: impl Fn(Request<Incoming>) -> Reply + Send,
) {
    let service =
        service_fn(move |request| std::future::ready(Ok::<_, Infallible>(answer(request))));
    let connection = http1::Builder::new().serve_connection(TokioIo::new(stream), service);
    let _ = timeout(HANDSHAKE_TIME, connection.with_upgrades()).await;
}
