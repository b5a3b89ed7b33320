//! A call whose method is `VERB path`, as a request to the host's routes.

use std::pin::Pin;

use bytes::Bytes;
use futures::future::BoxFuture;
use futures::{TryStreamExt, stream};
use http::{Method, Request, Response, header};
use http_body::{Body, Frame};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use tenon_kernel::Principal;
use tenon_link::{Call, Head};
use tenon_types::text::excerpt;
use tenon_types::{Concealed, Error, Result};

pub type RequestBody = UnsyncBoxBody<Bytes, Error>;
pub type Reply = Response<UnsyncBoxBody<Bytes, Error>>;

/// They say nothing where there is no HTTP, and a small device would have to read them.
const UNTOLD: [&str; 4] = ["cache-control", "vary", "x-accel-buffering", "x-content-type-options"];

/// The layer above, for one connection.
pub trait Routes: Send + Sync {
    /// The one that has come with the request. A browser's is whole only with its `session`.
    fn token(&self, session: Option<&Concealed>) -> Option<Concealed>;

    /// The peer has proved who it is.
    fn welcome(&self);

    fn answer(&self, who: &Principal, request: Request<RequestBody>) -> BoxFuture<'static, Reply>;
}

/// A path that does not begin with `/` is within `workspace`.
pub(crate) fn request(
    workspace: &str,
    head: &Head,
    body: RequestBody,
) -> Result<Request<RequestBody>> {
    let unknown = || {
        Error::not_found(format!("there is no method `{}`", excerpt(&head.line)))
            .hint("a route is called as in `POST tools/time_now`")
    };
    let (verb, path) = head.line.split_once(' ').ok_or_else(unknown)?;
    let verb = Method::from_bytes(verb.to_ascii_uppercase().as_bytes()).map_err(|_| unknown())?;
    let target = match path.trim() {
        path if path.starts_with('/') => path.into(),
        path => format!("/v1/workspaces/{workspace}/{path}"),
    };
    let fields = head.fields.iter();
    let request =
        fields.fold(Request::builder(), |request, (name, value)| request.header(name, value));
    request.method(verb).uri(target).body(body).map_err(|cause| {
        Error::invalid(format!("the call's path or a field of it is not valid: {cause}"))
            .hint("a path is escaped as in a URL")
    })
}

pub(crate) fn whole(body: Bytes) -> RequestBody {
    Full::new(body).map_err(|never| match never {}).boxed_unsync()
}

pub(crate) fn body_of(call: &Call) -> RequestBody {
    let next = |call: Call| async { Ok(call.read().await?.map(|piece| (piece, call))) };
    let streamed = || StreamBody::new(stream::try_unfold(call.clone(), next).map_ok(Frame::data));
    call.take_whole().map_or_else(|| streamed().boxed_unsync(), whole)
}

/// A body that breaks off leaves the call open, so that dropping it tells the peer.
pub(crate) async fn send(call: &Call, reply: Reply) -> Result<()> {
    let (parts, mut body) = reply.into_parts();
    let is_short = body.size_hint().exact().is_some_and(|size| size <= 4096);
    let is_told = |name: &header::HeaderName| {
        !(UNTOLD.contains(&name.as_str()) || is_short && name == header::CONTENT_LENGTH)
    };
    let fields = parts.headers.iter().filter(|(name, _)| is_told(name));
    let fields =
        fields.filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.into())));
    let head = Head { line: parts.status.as_str().into(), fields: fields.collect() };
    let first =
        if is_short { Pin::new(&mut body).collect().await?.to_bytes() } else { Bytes::new() };
    call.reply(head, first, is_short).await?;
    if is_short {
        return Ok(());
    }
    while let Some(frame) = body.frame().await {
        call.write(frame?.into_data().unwrap_or_default(), false).await?;
    }
    call.write(Bytes::new(), true).await
}
