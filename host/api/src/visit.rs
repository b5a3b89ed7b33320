//! What is noted of each request: its id, its span, its counts and its line in the log.

use std::time::Instant;

use axum::extract::{MatchedPath, Request};
use axum::middleware::Next;
use axum::response::Response;
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use tenon_observe::REQUEST_LOG;
use tenon_observe::metrics::{REQUEST_TIMES, REQUESTS};
use tenon_observe::spans::{Inbound, Operation, method_name};
use tracing::Span;

use crate::short_cut::ShortCut;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const LONGEST_ID: usize = 128;
/// Machines ask for these every few seconds, so they are only counted.
const POLLED: [&str; 3] = ["/healthz", "/readyz", "/metrics"];
/// The route of a request that was refused before it was routed, or that is for another origin.
const NO_ROUTE: &str = "none";
/// nginx's, for a client that has left.
const ABANDONED: u16 = 499;

/// Dropping it before [`end`](Self::end) notes that the client has left.
pub(crate) struct Visit {
    id: HeaderValue,
    method: &'static str,
    short_cut: Option<&'static str>,
    is_polled: bool,
    operation: Operation,
    began: Instant,
    has_ended: bool,
}

impl Visit {
    pub(crate) fn begin<B>(request: &http::Request<B>) -> Self {
        let (method, headers) = (method_name(request.method()), request.headers());
        let (id, is_polled) = (id_of(headers), POLLED.contains(&request.uri().path()));
        let operation = match is_polled {
            true => Operation::none(),
            false => Inbound { method, id: id.to_str().unwrap_or_default(), headers }.begin(),
        };
        let short_cut = ShortCut::of(request.method(), request.uri()).map(|it| it.route());
        let began = Instant::now();
        Self { id, method, short_cut, is_polled, operation, began, has_ended: false }
    }

    pub(crate) fn span(&self) -> Span {
        self.operation.span()
    }

    /// Like [`end`](Self::end), and tells the client the id. A service's site may give its own.
    pub(crate) fn end_on_http(mut self, mut response: Response) -> Response {
        self.end(&response);
        let id = std::mem::replace(&mut self.id, HeaderValue::from_static(""));
        response.headers_mut().entry(REQUEST_ID).or_insert(id);
        response
    }

    pub(crate) fn end(&mut self, response: &Response) {
        let status = response.status();
        self.operation.has_answered(status);
        self.note(response.extensions().get().map(MatchedPath::as_str), Some(status));
    }

    fn note(&mut self, route: Option<&str>, status: Option<StatusCode>) {
        let (method, route, time) = (self.method, route.or(self.short_cut), self.began.elapsed());
        self.has_ended = true;
        route.inspect(|route| self.operation.was_routed(method, route));
        let route = route.unwrap_or(NO_ROUTE);
        let label = match &status {
            Some(status) if status.canonical_reason().is_some() => status.as_str(),
            // A service's site can make up any number.
            Some(_) => "other",
            None => "499",
        };
        REQUESTS.with([method, route, label]).add(1);
        REQUEST_TIMES.with([route]).add(time);
        if !self.is_polled {
            let _within = self.operation.span().entered();
            // The route and not the path, which is the secret of a link or a webhook.
            tracing::debug!(
                target: REQUEST_LOG,
                method,
                route,
                status = status.map_or(ABANDONED, u16::from),
                duration_ms = time.as_micros() as f64 / 1000.0,
                request_id = self.id.to_str().unwrap_or_default(),
                "request"
            );
        }
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        if !self.has_ended {
            self.note(None, None);
        }
    }
}

/// Only the router knows which route a request has taken.
pub(crate) async fn tell_route(route: MatchedPath, request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    response.extensions_mut().insert(route);
    response
}

/// The client's own, if that is fit for a log, and otherwise a new one.
fn id_of(headers: &HeaderMap) -> HeaderValue {
    let is_fit = |id: &&HeaderValue| {
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.:=+/".contains(byte);
        (1..=LONGEST_ID).contains(&id.len()) && id.as_bytes().iter().all(is_plain)
    };
    headers.get(REQUEST_ID).filter(is_fit).cloned().unwrap_or_else(|| {
        let number = fastrand::u64(..);
        let digits: [u8; 16] =
            std::array::from_fn(|at| b"0123456789abcdef"[(number >> (4 * at)) as usize & 15]);
        HeaderValue::from_bytes(&digits).expect("hex digits are a valid header")
    })
}
