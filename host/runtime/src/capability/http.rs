//! `wasi:http`: outgoing requests, all through egress.

use std::sync::Arc;

use http::{Request, Response, StatusCode};
use http_body_util::BodyExt;
use tenon_egress::{Body, Checked, Error as EgressError, Tape, Timeouts};
use tenon_types::{Grant, LogLevel};
use wasmtime::component::Linker;
use wasmtime_wasi_http::{
    Error, RequestOptions, WasiBody, WasiHttpCtxView, WasiHttpHooks, WasiHttpView,
};

use super::upload::Upload;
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

/// The secrets of one call. The runtime never sees their values.
#[async_trait::async_trait]
pub trait Secrets: Send + Sync {
    /// Swaps placeholders for values, and says of each that it had to leave why it did.
    async fn fill(&self, request: &mut Checked) -> tenon_types::Result<Vec<tenon_types::Error>>;

    /// The server at `destination` has answered 401.
    fn were_refused(&self, destination: &str);
}

#[derive(Clone)]
pub(crate) struct Outbound {
    pub(crate) ledger: Arc<Ledger>,
    pub(crate) secrets: Option<Arc<dyn Secrets>>,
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
        let request = request.map(Upload::new);
        let sent = self.clone().send(request, options.map(timeouts).unwrap_or_default());
        // The pool drives the connection, so there is nothing to hand over.
        Box::new(async { Ok((sent.await?, Box::new(async { Ok(()) }) as Pending<()>)) })
    }
}

impl Outbound {
    async fn send(
        self,
        request: Request<Upload>,
        timeouts: Timeouts,
    ) -> Result<Response<WasiBody>, Error> {
        let ledger = self.ledger.clone();
        let failed = |error| for_guest(&ledger, error);
        let mut request = ledger.sandbox.egress.check(request.map(Body::new)).map_err(failed)?;
        let response = match &ledger.sandbox.tenant.tape {
            None => self.exchange(request, timeouts).await?,
            Some(tape) => {
                let question = Tape::hear(&mut request).await.map_err(failed)?;
                let played = tape.play(&question).map_err(failed)?;
                match played {
                    Some(played) => played,
                    None => tape
                        .record(question, self.exchange(request, timeouts).await?)
                        .await
                        .map_err(failed)?,
                }
            }
        };
        Ok(response.map(|body| body.map_err(move |error| for_guest(&ledger, error)).boxed_unsync()))
    }

    async fn exchange(
        self,
        mut request: Checked,
        timeouts: Timeouts,
    ) -> Result<Response<Body>, Error> {
        let Self { ledger, secrets } = self;
        if let Some(secrets) = &secrets {
            let note = |error: &tenon_types::Error| {
                ledger.deny_with(&error.message, error.hint.as_deref());
            };
            let withheld = secrets.fill(&mut request).await.inspect_err(note);
            withheld.map_err(|_| Error::HttpRequestDenied)?.iter().for_each(note);
        }
        let destination = request.destination();
        // Noted first, since the call may be cut off while it waits.
        let is_new = ledger.footprint.reached(&destination);
        let response = ledger.sandbox.egress.send(request, timeouts).await.map_err(|error| {
            if is_new && error.needs().is_some() {
                ledger.footprint.did_not_reach(&destination);
            }
            for_guest(&ledger, error)
        })?;
        if let Some(secrets) = secrets.filter(|_| response.status() == StatusCode::UNAUTHORIZED) {
            secrets.were_refused(&destination);
        }
        Ok(response)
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
        None if matches!(error, EgressError::BadRequest(_) | EgressError::Unscannable(_)) => {
            ledger.deny_with(&error.to_string(), None)
        }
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
        EgressError::Unscannable(_) => Error::HttpResponseContentCoding(None),
        EgressError::Protocol(_) => Error::HttpProtocolError,
    }
}
