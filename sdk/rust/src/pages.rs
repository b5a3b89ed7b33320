use std::collections::VecDeque;

use futures::future::{BoxFuture, FutureExt};
use futures::stream::{self, StreamExt};
use serde::de::DeserializeOwned;

use crate::{Request, Result, Stream};

/// A page's entries, newest first, and the `before` of the next one.
pub(crate) type Page<T> = (Vec<T>, Option<String>);
type Fetch<T> =
    Box<dyn Fn(Option<String>, Option<usize>) -> BoxFuture<'static, Result<Page<T>>> + Send>;

/// A listing, newest first. It asks for a page only when the one before has been read.
#[must_use]
pub struct Pages<T> {
    fetch: Fetch<T>,
    size: Option<usize>,
}

impl<T: Send + 'static> Pages<T> {
    pub(crate) fn new<Reply: DeserializeOwned + 'static>(
        request: impl Fn() -> Request + Send + 'static,
        open: fn(Reply) -> Page<T>,
    ) -> Self {
        let fetch = move |before, limit| {
            let request = request().query(&[("before", before)]).query(&[("limit", limit)]);
            request.read().map(move |reply| reply.map(open)).boxed()
        };
        Self { fetch: Box::new(fetch), size: None }
    }

    /// How many entries to ask for at a time.
    pub fn size(self, size: usize) -> Self {
        Self { size: Some(size), ..self }
    }

    pub fn stream(self) -> Stream<T> {
        // The outer `None` is the end, and the inner one the first page.
        let start = (self, VecDeque::new(), Some(None));
        let next = |(pages, mut unread, mut place): (Self, VecDeque<T>, Option<Option<String>>)| async move {
            while let Some(before) = place.take_if(|_| unread.is_empty()) {
                let fetching = (pages.fetch)(before, pages.size);
                let (entries, next) = fetching.await?;
                (unread, place) = (entries.into(), next.map(Some));
            }
            Ok(unread.pop_front().map(|entry| (entry, (pages, unread, place))))
        };
        stream::try_unfold(start, next).boxed()
    }
}
