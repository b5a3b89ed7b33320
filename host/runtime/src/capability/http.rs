//! `wasi:http`: outgoing requests, all through egress.

use std::sync::Arc;

use http::{Request, Response};
use http_body_util::BodyExt;
use tenon_egress::{Body, Error as EgressError, Timeouts};
use tenon_types::{Grant, LogLevel};
use wasmtime::component::Linker;
use wasmtime_wasi_http::{
    Error, RequestOptions, WasiBody, WasiHttpCtxView, WasiHttpHooks, WasiHttpView,
};

use crate::instance::State;
use crate::ledger::Ledger;

type Pending<T> = Box<dyn Future<Output = Result<T, Error>> + Send>;

pub(super) fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    wasmtime_wasi_http::p2::add_only_http_to_linker_async(linker)
}

impl WasiHttpView for State {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView { hooks: &mut self.outbound, table: &mut self.table, ctx: &mut self.http }
    }
}

pub(crate) struct Outbound(pub(crate) Arc<Ledger>);

impl WasiHttpHooks for Outbound {
    fn set_host_header(&mut self) -> bool {
        false
    }

    fn send_request(
        &mut self,
        request: Request<WasiBody>,
        options: Option<RequestOptions>,
        _: Pending<()>,
    ) -> Pending<(Response<WasiBody>, Pending<()>)> {
        let ledger = self.0.clone();
        let timeouts = options.map(timeouts).unwrap_or_default();
        Box::new(async move {
            let sent = ledger.sandbox.egress.send(request.map(Body::new), timeouts).await;
            let response = sent.map_err(|error| for_guest(&ledger, error))?;
            let response = response
                .map(|body| body.map_err(move |error| for_guest(&ledger, error)).boxed_unsync());
            // The pool drives the connection, so there is nothing to hand over.
            Ok((response, Box::new(async { Ok(()) }) as Pending<()>))
        })
    }
}

/// Connections are pooled, so connecting and waiting for the head share one clock.
fn timeouts(options: RequestOptions) -> Timeouts {
    let connect = options.connect_timeout.unwrap_or_default();
    Timeouts {
        head: options.first_byte_timeout.map(|first_byte| first_byte.saturating_add(connect)),
        between_bytes: options.between_bytes_timeout,
    }
}

/// WASI's codes carry no text, so the full cause goes to the call's logs.
fn for_guest(ledger: &Ledger, error: EgressError) -> Error {
    match error.needs() {
        Some(host) => ledger
            .deny(&error.to_string(), &Grant { hosts: vec![host.clone()], ..Grant::default() }),
        None => ledger.log(LogLevel::Warn, &format!("an HTTP request failed: {error}")),
    }
    match error {
        EgressError::NotGranted { .. } => Error::HttpRequestDenied,
        EgressError::PrivateAddress { .. } => Error::DestinationIpProhibited,
        EgressError::BadRequest(_) => Error::HttpRequestUriInvalid,
        EgressError::Dns { cause, .. } => Error::DnsError { rcode: Some(cause), info_code: None },
        EgressError::Connect(_) => Error::ConnectionRefused,
        EgressError::Certificate(_) => Error::TlsCertificateError,
        EgressError::Tls(_) => Error::TlsProtocolError,
        EgressError::Timeout => Error::ConnectionReadTimeout,
        EgressError::TooLarge { limit } => Error::HttpResponseBodySize(Some(limit)),
        EgressError::Protocol(_) => Error::HttpProtocolError,
    }
}
