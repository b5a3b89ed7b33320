//! A thread's events, or a service's, as one stream, however often its connection breaks.

use std::time::Duration;

use futures::stream::{self, BoxStream, StreamExt};
use reqwest::Method;
use sse_stream::{Sse, SseStream};
use tenon_types::agent::{Delta, Event};
use tokio::time::timeout;

use crate::request::Failure;
use crate::retry::Attempts;
use crate::{Error, Request, Result, Stream, Tenon, Thread};

/// The host says something every 15 seconds, so a connection that is silent for this long is dead.
const LONGEST_SILENCE: Duration = Duration::from_secs(45);

#[derive(Clone, Debug)]
pub enum Update {
    Event(Box<Event>),
    /// A piece of the reply that is arriving. Its message replaces the pieces.
    Delta(Delta),
    /// The deltas since the last message are void.
    Reset,
}

type Frames = BoxStream<'static, Result<Sse, sse_stream::Error>>;

/// What a stream of server-sent events holds.
pub(crate) trait Feed: Send + Sync + 'static {
    type Item: Send;

    fn tenon(&self) -> &Tenon;

    fn request(&self) -> Request;

    /// `None` for a frame to pass over.
    fn read(frame: &Sse) -> Option<serde_json::Result<Self::Item>>;
}

struct Reader<F> {
    feed: F,
    after: Option<String>,
    frames: Option<Frames>,
}

pub(crate) fn follow<F: Feed>(feed: F, after: Option<u64>) -> Stream<F::Item> {
    let next = |mut reader: Reader<F>| async { Ok(Some((reader.next().await?, reader))) };
    stream::try_unfold(Reader { feed, after: after.map(|id| id.to_string()), frames: None }, next)
        .boxed()
}

impl Feed for Thread {
    type Item = Update;

    fn tenon(&self) -> &Tenon {
        &self.workspace.tenon
    }

    fn request(&self) -> Request {
        Self::request(self, Method::GET, &["events"])
    }

    fn read(Sse { event, data, id, .. }: &Sse) -> Option<serde_json::Result<Update>> {
        let data = data.as_deref().unwrap_or_default();
        match event.as_deref() {
            _ if id.is_some() => Some(serde_json::from_str(data).map(Update::Event)),
            Some("delta") => Some(serde_json::from_str(data).map(Update::Delta)),
            Some("reset") => Some(Ok(Update::Reset)),
            _ => None,
        }
    }
}

impl<F: Feed> Reader<F> {
    async fn next(&mut self) -> Result<F::Item> {
        let (tenon, mut attempts) = (self.feed.tenon().clone(), Attempts::default());
        loop {
            let mut frames = match self.frames.take() {
                Some(frames) => frames,
                None => self.connect().await?,
            };
            let began = std::time::Instant::now();
            let read = match frames.next().await {
                Some(Ok(frame)) => self.read(frame),
                Some(Err(cause)) => Err(Error::broken(tenon.url(), cause)),
                None => Err(Error::broken(tenon.url(), "the events have stopped")),
            };
            match read {
                Ok(update) => {
                    self.frames = Some(frames);
                    if let Some(update) = update {
                        return Ok(update);
                    }
                }
                Err(error) => {
                    // A quiet connection has worked, though it brought nothing.
                    if began.elapsed() > Duration::from_secs(5) {
                        attempts = Attempts::default();
                    }
                    attempts.after(&tenon, error, true).await?;
                }
            }
        }
    }

    async fn connect(&mut self) -> Result<Frames> {
        let request =
            self.after.iter().fold(self.feed.request(), |it, id| it.header("last-event-id", id));
        let response = request.send().await?;
        let pieces = stream::unfold(response, |mut response| async {
            let piece = timeout(LONGEST_SILENCE, response.chunk()).await.ok()?.transpose()?;
            Some((piece, response))
        });
        Ok(SseStream::from_bytes_stream(pieces).boxed())
    }

    fn read(&mut self, frame: Sse) -> Result<Option<F::Item>> {
        let unexpected = |cause| Error::unexpected(self.feed.tenon().url(), 200, cause);
        if frame.id.is_none() && frame.event.as_deref() == Some("error") {
            let Failure { error, .. } =
                serde_json::from_str(&frame.data.unwrap_or_default()).map_err(unexpected)?;
            return Err(Error::Host { status: 200, error });
        }
        let item = F::read(&frame).transpose().map_err(unexpected)?;
        self.after = frame.id.or(self.after.take());
        Ok(item)
    }
}
