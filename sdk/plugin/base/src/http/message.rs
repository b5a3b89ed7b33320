//! Translates between the `http` crate's messages and WASI's.

use anyhow::{Context, Result, anyhow, bail};
use http::{Method, Response, Uri};
use wasip2::http::types::{
    self as wasi, Fields, HeaderError, IncomingResponse, OutgoingRequest, Scheme,
};

use super::{Body, Deadline};

pub(super) fn outgoing(head: &http::request::Parts) -> Result<OutgoingRequest> {
    let uri = &head.uri;
    let scheme = match uri.scheme_str() {
        Some("http") => Scheme::Http,
        Some("https") => Scheme::Https,
        _ => bail!("`{uri}` does not start with http:// or https://"),
    };
    let headers = Fields::new();
    for (name, value) in &head.headers {
        headers.append(name.as_str(), value.as_bytes()).map_err(|error| match error {
            HeaderError::Forbidden => {
                anyhow!("the host sets the header `{name}` itself; leave it out")
            }
            _ => anyhow!("the header `{name}` is invalid"),
        })?;
    }
    let request = OutgoingRequest::new(headers);
    request
        .set_method(&method(&head.method))
        .ok()
        .context("the host does not accept the method")?;
    let path =
        uri.query().map_or_else(|| uri.path().into(), |query| format!("{}?{query}", uri.path()));
    request
        .set_scheme(Some(&scheme))
        .and_then(|()| request.set_authority(uri.authority().map(|authority| authority.as_str())))
        .and_then(|()| request.set_path_with_query(Some(&path)))
        .map_err(|()| anyhow!("the host does not accept the URL"))?;
    Ok(request)
}

pub(super) fn incoming(
    response: &IncomingResponse,
    uri: &Uri,
    deadline: Option<Deadline>,
) -> Result<Response<Body>> {
    let mut builder = Response::builder().status(response.status());
    for (name, value) in response.headers().entries() {
        builder = builder.header(name, value);
    }
    let body = Body::of(response, uri, deadline).context("the host gave no body")?;
    Ok(builder.body(body)?)
}

fn method(method: &Method) -> wasi::Method {
    match *method {
        Method::GET => wasi::Method::Get,
        Method::HEAD => wasi::Method::Head,
        Method::POST => wasi::Method::Post,
        Method::PUT => wasi::Method::Put,
        Method::DELETE => wasi::Method::Delete,
        Method::CONNECT => wasi::Method::Connect,
        Method::OPTIONS => wasi::Method::Options,
        Method::TRACE => wasi::Method::Trace,
        Method::PATCH => wasi::Method::Patch,
        _ => wasi::Method::Other(method.to_string()),
    }
}
