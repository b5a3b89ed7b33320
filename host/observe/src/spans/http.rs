//! Requests in and out. No span has a path or a query, either of which may hold a secret.

use http::{HeaderMap, Method, StatusCode};
use opentelemetry::trace::TraceContextExt;
use tracing::{Span, info_span};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use super::{Operation, TARGET, are_exported, propagation, switches};
use crate::logs;

const METHODS: [&str; 7] = ["POST", "GET", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];
const OTHER_METHOD: &str = "_OTHER";

pub struct Inbound<'a> {
    pub method: &'static str,
    pub id: &'a str,
    pub headers: &'a HeaderMap,
}

pub struct Outbound<'a> {
    pub method: &'static str,
    pub host: &'a str,
    pub port: u16,
    pub headers: &'a mut HeaderMap,
}

/// From a fixed list, since a sender can make up any method.
pub fn method_name(method: &Method) -> &'static str {
    METHODS.into_iter().find(|known| *known == method.as_str()).unwrap_or(OTHER_METHOD)
}

fn span_name(method: &'static str) -> &'static str {
    if method == OTHER_METHOD { "HTTP" } else { method }
}

impl Inbound<'_> {
    pub fn begin(self) -> Operation {
        if !switches().has_requests {
            return Operation::none();
        }
        let span = info_span!(
            target: TARGET,
            parent: None,
            "request",
            otel.name = span_name(self.method),
            otel.kind = "server",
            http.request.method = self.method,
            tenon.request.id = self.id,
        );
        logs::name_request(&span, self.id);
        propagation::join_headers(&span, self.headers);
        Operation::of(span)
    }
}

impl Outbound<'_> {
    /// Only as a part of other work: a request that nothing has caused begins no trace.
    pub fn begin(self) -> Operation {
        if !are_exported() || Span::current().is_none() {
            return Operation::none();
        }
        let span = info_span!(
            target: TARGET,
            "outbound",
            otel.name = span_name(self.method),
            otel.kind = "client",
            http.request.method = self.method,
            server.address = self.host,
            server.port = i64::from(self.port),
        );
        propagation::pass_on(&span, self.headers);
        Operation::of(span)
    }
}

impl Operation {
    /// `route` is the path's pattern.
    pub fn was_routed(&self, method: &'static str, route: &str) {
        if self.is_traced() && are_exported() {
            self.set("http.route", route.to_owned());
            self.span.context().span().update_name(format!("{} {route}", span_name(method)));
        }
    }

    /// A client's mistake is no failure of the server.
    pub fn has_answered(&mut self, status: StatusCode) {
        self.end_with(status, status.is_server_error());
    }

    pub fn was_answered(&mut self, status: StatusCode) {
        self.end_with(status, status.is_client_error() || status.is_server_error());
    }

    fn end_with(&mut self, status: StatusCode, has_failed: bool) {
        self.set("http.response.status_code", i64::from(status.as_u16()));
        if has_failed { self.fail(status.as_str()) } else { self.succeed() }
    }
}
