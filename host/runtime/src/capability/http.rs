//! `wasi:http`: outgoing requests.

use http::{Request, Response};
use http_body_util::BodyExt;
use tenon_egress::{Body, Error as EgressError, Timeouts};
use tracing::Instrument;
use wasmtime::component::Linker;
use wasmtime_wasi_http::{
    Error, RequestOptions, WasiBody, WasiHttpCtxView, WasiHttpHooks, WasiHttpView,
};

use super::outbound::{Failed, Outbound};
use super::upload::Upload;
use crate::instance::State;

type Pending<T> = Box<dyn Future<Output = Result<T, Error>> + Send>;

pub(super) fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    wasmtime_wasi_http::p2::add_only_http_to_linker_async(linker)
}

impl WasiHttpView for State {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView { hooks: &mut self.outbound, table: &mut self.table, ctx: &mut self.http }
    }
}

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
        let (outbound, request) = (self.clone(), request.map(|body| Body::new(Upload::new(body))));
        let sending = async move {
            let sent = outbound.send(request, options.map(timeouts).unwrap_or_default()).await;
            let failed = move |error| code_of(outbound.failed(error));
            let response = sent.map_err(code_of)?.map(|body| body.map_err(failed).boxed_unsync());
            // The pool drives the connection, so there is nothing to hand over.
            Ok((response, Box::new(async { Ok(()) }) as Pending<()>))
        };
        // It runs as a task of its own.
        Box::new(sending.in_current_span())
    }
}

/// The clock of the head starts before there is a connection, so it gets the time for that too.
fn timeouts(options: RequestOptions) -> Timeouts {
    let connect = options.connect_timeout.unwrap_or_default();
    Timeouts {
        connect: options.connect_timeout,
        head: options.first_byte_timeout.map(|first_byte| first_byte.saturating_add(connect)),
        between_bytes: options.between_bytes_timeout,
    }
}

/// WASI's codes carry no text, so only the call's logs have the full cause.
fn code_of(failed: Failed) -> Error {
    let Failed::Egress(error) = failed else { return Error::HttpRequestDenied };
    match error {
        EgressError::NotGranted { .. } => Error::HttpRequestDenied,
        EgressError::PrivateAddress { .. } => Error::DestinationIpProhibited,
        EgressError::BadRequest(_) => Error::HttpRequestUriInvalid,
        EgressError::Dns { cause, .. } => Error::DnsError { rcode: Some(cause), info_code: None },
        EgressError::Connect(_) => Error::ConnectionRefused,
        EgressError::ConnectTimeout => Error::ConnectionTimeout,
        EgressError::Certificate(_) => Error::TlsCertificateError,
        EgressError::Tls(_) => Error::TlsProtocolError,
        EgressError::Timeout => Error::ConnectionReadTimeout,
        EgressError::TooLarge { limit } => Error::HttpResponseBodySize(Some(limit)),
        EgressError::Unscannable(_) => Error::HttpResponseContentCoding(None),
        EgressError::Protocol(_) => Error::HttpProtocolError,
    }
}
