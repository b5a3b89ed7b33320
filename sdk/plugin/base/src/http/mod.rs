//! Blocking HTTP through the host, with the types of the `http` crate.
//!
//! A request reaches only the hosts of the grant. Any status is a response, redirects are not
//! followed, and bodies are not decompressed. A failed exchange is an [`Error`].

mod body;
mod deadline;
mod error;
mod message;

use std::io::{self, Read};

use anyhow::{Context, Result};
pub use http::{
    HeaderMap, HeaderName, HeaderValue, Method, Request, Response, StatusCode, Uri, header,
};
use wasip2::http::outgoing_handler;

pub use self::body::Body;
pub use self::deadline::Deadline;
pub use self::error::{Error, ErrorCode};

pub fn get(url: &str) -> Result<Response<Body>> {
    send(Request::get(url).body([]).with_context(|| format!("`{url}` is not a URL"))?)
}

/// Sends a body that is at hand, with its `Content-Length`. Returns once the headers are back.
pub fn send(request: Request<impl AsRef<[u8]>>) -> Result<Response<Body>> {
    let (mut head, body) = request.into_parts();
    let body = body.as_ref();
    if !body.is_empty() || matches!(head.method, Method::POST | Method::PUT | Method::PATCH) {
        head.headers.insert(header::CONTENT_LENGTH, body.len().into());
    }
    exchange(&head, (!body.is_empty()).then_some(&mut io::Cursor::new(body)))
}

/// Sends a body as it is read: in chunks, unless the request has a `Content-Length`.
pub fn send_stream(request: Request<impl Read>) -> Result<Response<Body>> {
    let (head, mut body) = request.into_parts();
    exchange(&head, Some(&mut body))
}

fn exchange(head: &http::request::Parts, content: Option<&mut dyn Read>) -> Result<Response<Body>> {
    let failed = |code| Error::new(&head.uri, code);
    let deadline = head.extensions.get::<Deadline>().copied();

    let request = message::outgoing(head)?;
    let upload = content.and_then(|content| Some((content, request.body().ok()?)));
    let pending = outgoing_handler::handle(request, None).map_err(failed)?;
    if let Some((content, sink)) = upload {
        body::upload(content, sink, deadline).context("cannot read the request's body")?;
    }
    deadline::wait(&pending.subscribe(), deadline).map_err(failed)?;
    let outcome = pending.get().and_then(Result::ok).context("the host gave no response")?;
    message::incoming(&outcome.map_err(failed)?, &head.uri, deadline)
}
