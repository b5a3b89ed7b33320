//! `tenon:http`: a whole request in one call.

use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, Request, header};
use http_body::Body as _;
use http_body_util::{BodyExt, Full};
use tenon_egress::{Body, Error as EgressError, Timeouts};
use tenon_types::text::excerpt;
use wasmtime::component::{HasSelf, Linker, Resource};
use wasmtime_wasi_http::DEFAULT_FORBIDDEN_HEADERS;

use self::bindings::tenon::http::client::{self, Failure, Headers};
use super::outbound::Failed;
use crate::instance::State;

mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit/http",
        with: { "tenon:http/client.incoming": super::Incoming },
        imports: {
            "tenon:http/client.send": async | trappable,
            "tenon:http/client.[method]incoming.read": async | trappable,
            default: trappable,
        },
    });
}

const LARGEST_READ: usize = 64 * 1024;
const LARGEST_HEAD: usize = 128 * 1024;
/// A stream's last event comes a little before the end of its body.
const WAIT_FOR_END: Duration = Duration::from_millis(100);

#[expect(unreachable_pub, reason = "the bindings re-export it")]
pub struct Incoming {
    headers: HeaderMap,
    /// Absent once it has ended.
    body: Option<Body>,
    unread: Bytes,
    failure: Option<Failure>,
}

pub(super) fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    client::add_to_linker::<_, HasSelf<State>>(linker, |state| state)
}

impl client::Host for State {
    async fn send(
        &mut self,
        request: client::Request,
    ) -> wasmtime::Result<Result<client::Response, Failure>> {
        let sent = match translate(request) {
            Ok(request) => self.outbound.send(request, Timeouts::default()).await,
            Err(fault) => Err(self.outbound.failed(EgressError::BadRequest(fault))),
        };
        let (head, body) = match sent {
            Ok(response) => response.into_parts(),
            Err(failed) => return Ok(Err(failed.into())),
        };
        let content_type = head.headers.get(header::CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let content_type = content_type.unwrap_or_default().into();
        let rest = Incoming {
            headers: head.headers,
            body: Some(body),
            unread: Bytes::new(),
            failure: None,
        };
        let (status, rest) = (head.status.as_u16(), self.table.push(rest)?);
        Ok(Ok(client::Response { status, content_type, rest }))
    }
}

impl client::HostIncoming for State {
    fn headers(&mut self, incoming: Resource<Incoming>) -> wasmtime::Result<Headers> {
        let headers = self.table.get(&incoming)?.headers.iter();
        Ok(headers.map(|(name, value)| (name.to_string(), value.as_bytes().into())).collect())
    }

    async fn read(
        &mut self,
        incoming: Resource<Incoming>,
    ) -> wasmtime::Result<Result<Vec<u8>, Failure>> {
        let Incoming { body, unread, failure, .. } = self.table.get_mut(&incoming)?;
        while unread.is_empty()
            && let Some(open) = body
        {
            match open.frame().await {
                Some(Ok(frame)) => *unread = frame.into_data().unwrap_or_default(),
                Some(Err(error)) => {
                    (*body, *failure) = (None, Some(self.outbound.failed(error).into()));
                }
                None => *body = None,
            }
        }
        Ok(failure
            .clone()
            .map_or_else(|| Ok(unread.split_to(unread.len().min(LARGEST_READ)).into()), Err))
    }

    fn drop(&mut self, incoming: Resource<Incoming>) -> wasmtime::Result<()> {
        if let Some(mut body) = self.table.delete(incoming)?.body.filter(|it| !it.is_end_stream()) {
            // Bounded in bytes too, since inflating gzip never yields to the clock.
            let drain = async move {
                let mut drained = 0;
                while drained < LARGEST_READ
                    && let Some(Ok(frame)) = body.frame().await
                {
                    drained += frame.data_ref().map_or(0, Bytes::len);
                }
            };
            tokio::spawn(tokio::time::timeout(WAIT_FOR_END, drain));
        }
        Ok(())
    }
}

fn translate(request: client::Request) -> Result<Request<Body>, String> {
    let client::Request { method, url, headers, body } = request;
    if headers.iter().map(|(name, value)| name.len() + value.len() + 32).sum::<usize>()
        > LARGEST_HEAD
    {
        return Err(format!("a request's headers may be at most {} KiB", LARGEST_HEAD / 1024));
    }
    let mut request = Request::new(Body::new(Full::new(Bytes::from(body))));
    *request.method_mut() = method.parse().map_err(|_| "the request's method is invalid")?;
    *request.uri_mut() = url.try_into().map_err(|_| "the request's URL is invalid")?;
    for (name, value) in headers {
        let invalid = || format!("the header `{}` is invalid", excerpt(&name));
        let parsed = HeaderName::try_from(&name).ok().zip(HeaderValue::try_from(value).ok());
        let (name, value) = parsed.ok_or_else(invalid)?;
        if name == header::CONTENT_LENGTH || DEFAULT_FORBIDDEN_HEADERS.contains(&name) {
            return Err(format!("the host sets the header `{name}` itself"));
        }
        request.headers_mut().append(name, value);
    }
    Ok(request)
}

impl From<Failed> for Failure {
    fn from(failed: Failed) -> Self {
        use EgressError::{Connect, Dns, Protocol, Timeout, Tls};
        match failed {
            Failed::Secret(message) => Self { message, may_pass: false },
            Failed::Egress(error) => Self {
                message: error.to_string(),
                may_pass: matches!(error, Connect(_) | Dns { .. } | Protocol(_) | Timeout | Tls(_)),
            },
        }
    }
}
