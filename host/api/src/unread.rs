//! Request bodies that no handler reads, as when a path or a query is refused first.
//!
//! Dropping one would close the connection unannounced, under the client's next request.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use axum::body::Body;
use axum::extract::Request;
use bytes::Bytes;
use http_body::{Frame, SizeHint};
use tokio::runtime::Handle;

use crate::extract::Upload;

/// Lingers as an [`Upload`] does.
struct Lingering {
    body: Body,
    /// A guest may drop it on a thread that has none.
    runtime: Handle,
}

pub(crate) async fn let_linger(request: Request) -> Request {
    request.map(|body| match http_body::Body::is_end_stream(&body) {
        true => body,
        false => Body::new(Lingering { body, runtime: Handle::current() }),
    })
}

impl http_body::Body for Lingering {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let frame = ready!(http_body::Body::poll_frame(Pin::new(&mut self.body), context));
        if !matches!(frame, Some(Ok(_))) {
            self.body = Body::empty();
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        http_body::Body::is_end_stream(&self.body)
    }

    fn size_hint(&self) -> SizeHint {
        http_body::Body::size_hint(&self.body)
    }
}

impl Drop for Lingering {
    fn drop(&mut self) {
        let _within = self.runtime.enter();
        drop(Upload::new(std::mem::take(&mut self.body)));
    }
}
