use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use http_body::{Frame, SizeHint};
use http_body_util::BodyExt;
use http_body_util::combinators::UnsyncBoxBody;
use tokio::time::Sleep;

use crate::Error;

/// A streamed body that fails once it is too large, or has been silent too long.
pub struct Body {
    inner: UnsyncBoxBody<Bytes, Error>,
    limit: u64,
    received: u64,
    longest_pause: Option<Duration>,
    pause: Option<Pin<Box<Sleep>>>,
}

impl Body {
    pub fn new<B>(body: B) -> Self
    where
        B: http_body::Body<Data = Bytes> + Send + 'static,
        B::Error: std::error::Error + 'static,
    {
        let inner = body.map_err(|error| Error::from_chain(&error, false)).boxed_unsync();
        Self { inner, limit: crate::LARGEST_BODY, received: 0, longest_pause: None, pause: None }
    }

    pub fn empty() -> Self {
        Self::new(http_body_util::Empty::new())
    }

    pub(crate) fn limit(self, limit: u64) -> Self {
        Self { limit, ..self }
    }

    pub(crate) fn longest_pause(self, longest_pause: Option<Duration>) -> Self {
        Self { longest_pause, ..self }
    }
}

impl http_body::Body for Body {
    type Data = Bytes;
    type Error = Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Error>>> {
        if self.received.saturating_add(self.inner.size_hint().lower()) > self.limit {
            return Poll::Ready(Some(Err(Error::TooLarge { limit: self.limit })));
        }
        let Poll::Ready(frame) = Pin::new(&mut self.inner).poll_frame(cx) else {
            let Some(longest) = self.longest_pause else { return Poll::Pending };
            ready!(
                self.pause
                    .get_or_insert_with(|| Box::pin(tokio::time::sleep(longest)))
                    .as_mut()
                    .poll(cx)
            );
            return Poll::Ready(Some(Err(Error::Timeout)));
        };
        self.pause = None;
        if let Some(Ok(frame)) = &frame {
            self.received += frame.data_ref().map_or(0, Bytes::len) as u64;
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.received <= self.limit && self.inner.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.inner.size_hint()
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use futures::{StreamExt, stream};
    use http_body_util::StreamBody;

    use super::*;

    fn chunk() -> Result<Frame<Bytes>, Infallible> {
        Ok(Frame::data(Bytes::from_static(b"1234")))
    }

    #[tokio::test]
    async fn a_body_without_end_stops_at_the_limit() {
        let endless = Body::new(StreamBody::new(stream::repeat_with(chunk))).limit(10);
        assert!(matches!(endless.collect().await, Err(Error::TooLarge { limit: 10 })));
    }

    #[tokio::test]
    async fn a_body_that_falls_silent_times_out() {
        let silent = Body::new(StreamBody::new(stream::iter([chunk()]).chain(stream::pending())));
        let silent = silent.longest_pause(Some(Duration::from_millis(1)));
        assert!(matches!(silent.collect().await, Err(Error::Timeout)));
    }
}
