//! Serves HTTP at the service's own origin. Name the function that answers in [`site!`](crate::site!).

use std::io::{self, Cursor, Read, Write};

use http::{Request, Response, StatusCode, header};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tenon_plugin::{Context, InvalidArguments, Refusal, Result, anyhow, invalid, log};
use wasip2::http::types::{
    Fields, IncomingBody, IncomingRequest, Method, OutgoingBody, OutgoingResponse, ResponseOutparam,
};
use wasip2::io::streams::InputStream;

pub use crate::download::download;

/// That of a request or a response. It is streamed.
pub struct Body(Box<dyn Read>);

/// The stream has to be dropped before the body that it is of.
struct Incoming {
    stream: InputStream,
    _body: IncomingBody,
}

/// Exports a `fn(Request<Body>) -> Result<Response<Body>>` as the service's HTTP handler.
#[macro_export]
macro_rules! site {
    ($answer:path) => {
        const _: () = {
            use $crate::__private::wasip2;
            #[allow(dead_code, reason = "native linkers refuse the name of this export")]
            struct Site;
            impl wasip2::exports::http::incoming_handler::Guest for Site {
                fn handle(
                    request: wasip2::http::types::IncomingRequest,
                    out: wasip2::http::types::ResponseOutparam,
                ) {
                    $crate::__private::answer(request, out, $answer);
                }
            }
            #[cfg(target_family = "wasm")]
    wasip2::http::proxy::export!(Site with_types_in wasip2);
            // Or a native build would call it unused.
            let _ = $answer;
        };
    };
}

impl Body {
    pub fn from_reader(reader: impl Read + 'static) -> Self {
        Self(Box::new(reader))
    }
}

impl<T: Into<Vec<u8>>> From<T> for Body {
    fn from(bytes: T) -> Self {
        Self::from_reader(Cursor::new(bytes.into()))
    }
}

impl Read for Body {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Read for Incoming {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Read::read(&mut self.stream, buffer)
    }
}

/// The parameters of a request's query.
pub fn query<T: DeserializeOwned>(request: &Request<Body>) -> Result<T> {
    let text = request.uri().query().unwrap_or_default();
    serde_urlencoded::from_str(text).map_err(|cause| invalid!("the query is not valid: {cause}"))
}

/// A response as a method's would be: `{"result": …}`.
pub fn result(value: &impl Serialize) -> Result<Response<Body>> {
    let body = serde_json::json!({ "result": value }).to_string();
    Ok(Response::builder().header(header::CONTENT_TYPE, "application/json").body(body.into())?)
}

#[doc(hidden)]
pub fn answer(
    request: IncomingRequest,
    out: ResponseOutparam,
    handler: fn(Request<Body>) -> Result<Response<Body>>,
) {
    let response = receive(&request).and_then(handler).unwrap_or_else(|error| failure(&error));
    // A body that is not finished is cut off, so its reader knows.
    if let Err(error) = send(response, out) {
        log::warn(format_args!("the response was cut off: {error:#}"));
    }
}

fn receive(request: &IncomingRequest) -> Result<Request<Body>> {
    let method = match request.method() {
        Method::Other(name) => name,
        // These print as `Method::Get`.
        known => format!("{known:?}").trim_start_matches("Method::").to_ascii_uppercase(),
    };
    let head =
        Request::builder().method(&*method).uri(request.path_with_query().unwrap_or("/".into()));
    let head = request
        .headers()
        .entries()
        .into_iter()
        .fold(head, |head, (name, value)| head.header(name, value));
    let body = request.consume().ok().context("the request's body has been taken")?;
    let stream = body.stream().ok().context("the request's body has been taken")?;
    Ok(head.body(Body::from_reader(Incoming { stream, _body: body }))?)
}

fn send(response: Response<Body>, out: ResponseOutparam) -> Result<()> {
    let (head, mut content) = response.into_parts();
    let headers: Vec<_> = head
        .headers
        .iter()
        .map(|(name, value)| (name.to_string(), value.as_bytes().into()))
        .collect();
    let response = OutgoingResponse::new(
        Fields::from_list(&headers).map_err(|it| anyhow!("a header is refused: {it:?}"))?,
    );
    response.set_status_code(head.status.as_u16()).ok().context("the status is refused")?;
    let body = response.body().ok().context("the response has no body")?;
    ResponseOutparam::set(out, Ok(response));
    let mut stream = body.write().ok().context("the response has no body")?;
    io::copy(&mut io::BufReader::with_capacity(64 * 1024, &mut content), &mut stream)?;
    Write::flush(&mut stream)?;
    drop(stream);
    OutgoingBody::finish(body, None).map_err(|code| anyhow!("{code:?}"))
}

/// Whoever has the link may be a stranger, and so is told only of their own mistakes.
fn failure(error: &tenon_plugin::Error) -> Response<Body> {
    let status = match error.downcast_ref::<Refusal>().map(|refusal| refusal.code) {
        Some("not_found") => StatusCode::NOT_FOUND,
        Some("conflict") => StatusCode::CONFLICT,
        Some(_) => StatusCode::FORBIDDEN,
        None if error.is::<InvalidArguments>() => StatusCode::BAD_REQUEST,
        None => StatusCode::INTERNAL_SERVER_ERROR,
    };
    let mut text = format!("{error:#}\n");
    if status.is_server_error() {
        log::error(std::mem::replace(&mut text, "the service has failed\n".into()));
    }
    let mut response = Response::new(text.into());
    *response.status_mut() = status;
    response.headers_mut().insert(
        header::CONTENT_TYPE,
        header::HeaderValue::from_static("text/plain; charset=utf-8"),
    );
    response
}
