//! The body of a guest's request, which takes the guest's writes even after the request has failed.
//!
//! A denial, a refused connection or an early answer races with those writes. JavaScript's engine
//! aborts when one of them fails, and so would never learn the request's real outcome.

use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use http_body_util::BodyExt;
use tokio::runtime::Handle;
use wasmtime_wasi_http::{Error, WasiBody};

pub(super) struct Upload {
    body: WasiBody,
    has_ended: bool,
}

impl Upload {
    pub(super) fn new(body: WasiBody) -> Self {
        Self { body, has_ended: false }
    }
}

impl Body for Upload {
    type Data = Bytes;
    type Error = Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Error>>> {
        let polled = Pin::new(&mut self.body).poll_frame(cx);
        self.has_ended = matches!(polled, Poll::Ready(None | Some(Err(_))));
        polled
    }

    fn is_end_stream(&self) -> bool {
        self.has_ended || self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        if let (false, Ok(runtime)) = (self.is_end_stream(), Handle::try_current()) {
            let mut rest = std::mem::take(&mut self.body);
            // The instance holds the other end, so this ends with the call at the latest.
            runtime.spawn(async move { while let Some(Ok(_)) = rest.frame().await {} });
        }
    }
}
