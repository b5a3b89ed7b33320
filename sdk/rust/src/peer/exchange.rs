//! A request as a call, and its reply as a response.

use bytes::Bytes;
use futures::future::{Either, select};
use futures::stream;
use http_body_util::BodyExt;
use reqwest::{Body, Request, Response, ResponseBuilderExt};
use tenon_link::{Call, Head};
use tenon_types::Code;
use tokio_util::task::AbortOnDropHandle;
use url::Position;

use super::{Line, of_host};
use crate::{Error, Result};

impl Line {
    pub(crate) async fn exchange(&self, mut request: Request) -> Result<Response> {
        let target = &request.url()[Position::BeforePath..];
        // A proxy's prefix means nothing here.
        let target = target.strip_prefix(self.url.path().trim_end_matches('/')).unwrap_or(target);
        let fields = request
            .headers()
            .iter()
            .filter_map(|(name, it)| Some((name.to_string(), it.to_str().ok()?.into())));
        let head =
            Head { line: format!("{} {target}", request.method()), fields: fields.collect() };
        let failed = |cause: tenon_types::Error| match cause.code {
            Code::Unavailable | Code::Conflict => Error::broken(&self.url, cause),
            _ => of_host(cause),
        };
        let body = request.body_mut().take().unwrap_or_else(|| Bytes::new().into());
        let whole = body.as_bytes().map(Bytes::copy_from_slice);
        let (link, is_whole) = (self.link()?, whole.is_some());
        let call = link.call(head, whole.unwrap_or_default(), is_whole).await.map_err(failed)?;
        let mut upload =
            (!is_whole).then(|| AbortOnDropHandle::new(tokio::spawn(send(call.clone(), body))));
        let head = match &mut upload {
            Some(upload) => match select(Box::pin(call.reply_head()), upload).await {
                Either::Left((head, _)) => head,
                Either::Right((Ok(Err(cause)), _)) => return Err(Error::broken(&self.url, cause)),
                Either::Right((_, head)) => head.await,
            },
            None => call.reply_head().await,
        };
        let Head { line, fields } = head.map_err(failed)?;
        let body = call.take_whole().map(Body::from).unwrap_or_else(|| {
            let next = |(call, upload): (Call, _)| async move {
                call.read().await.map(|piece| piece.map(|piece| (piece, (call, upload))))
            };
            Body::wrap_stream(stream::try_unfold((call, upload), next))
        });
        let response = http::Response::builder().status(&*line).url(request.url().clone());
        let response =
            fields.into_iter().fold(response, |it, (name, value)| it.header(name, value));
        response
            .body(body)
            .map(Into::into)
            .map_err(|cause| Error::unexpected(&self.url, 200, cause))
    }
}

/// It fails only where the body does. The reply tells of any other failure.
async fn send(call: Call, mut body: Body) -> reqwest::Result<()> {
    while let Some(frame) = body.frame().await {
        if call.write(frame?.into_data().unwrap_or_default(), false).await.is_err() {
            return Ok(());
        }
    }
    let _ = call.write(Bytes::new(), true).await;
    Ok(())
}
