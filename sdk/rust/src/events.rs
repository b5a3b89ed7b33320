//! A thread's events as one stream, however often its connection breaks.

use std::time::Duration;

use futures::stream::{self, BoxStream, StreamExt};
use reqwest::Method;
use serde::de::DeserializeOwned;
use sse_stream::{Sse, SseStream};
use tenon_types::agent::{Delta, Event};
use tokio::time::timeout;

use crate::request::Failure;
use crate::retry::Attempts;
use crate::{Error, Result, Stream, Thread};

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

struct Reader {
    thread: Thread,
    after: u64,
    frames: Option<Frames>,
}

pub(crate) fn follow(thread: Thread, after: u64) -> Stream<Update> {
    let next = |mut reader: Reader| async { Ok(Some((reader.next().await?, reader))) };
    stream::try_unfold(Reader { thread, after, frames: None }, next).boxed()
}

impl Reader {
    async fn next(&mut self) -> Result<Update> {
        let (tenon, mut attempts) = (self.thread.workspace.tenon.clone(), Attempts::default());
        loop {
            let mut frames = match self.frames.take() {
                Some(frames) => frames,
                None => self.connect().await?,
            };
            let began = std::time::Instant::now();
            let read = match frames.next().await {
                Some(Ok(frame)) => self.read(frame),
                Some(Err(cause)) => Err(Error::broken(tenon.url(), cause)),
                None => Err(Error::broken(tenon.url(), "the thread's events have stopped")),
            };
            match read {
                Ok(update) => {
                    self.frames = Some(frames);
                    if let Some(update) = update {
                        return Ok(update);
                    }
                }
                Err(error) => {
                    // A quiet thread's connection has worked, though it brought nothing.
                    if began.elapsed() > Duration::from_secs(5) {
                        attempts = Attempts::default();
                    }
                    attempts.after(&tenon, error, true).await?;
                }
            }
        }
    }

    async fn connect(&mut self) -> Result<Frames> {
        let request = self.thread.request(Method::GET, &["events"]);
        let response = request.header("last-event-id", self.after).send().await?;
        let pieces = stream::unfold(response, |mut response| async {
            let piece = timeout(LONGEST_SILENCE, response.chunk()).await.ok()?.transpose()?;
            Some((piece, response))
        });
        Ok(SseStream::from_bytes_stream(pieces).boxed())
    }

    fn read(&mut self, Sse { event, data, id, .. }: Sse) -> Result<Option<Update>> {
        let data = data.unwrap_or_default();
        Ok(Some(match event.as_deref() {
            _ if id.is_some() => {
                let event: Box<Event> = self.parse(&data)?;
                self.after = event.id;
                Update::Event(event)
            }
            Some("delta") => Update::Delta(self.parse(&data)?),
            Some("reset") => Update::Reset,
            Some("error") => {
                return Err(Error::Host {
                    status: 200,
                    error: self.parse::<Failure>(&data)?.error,
                });
            }
            _ => return Ok(None),
        }))
    }

    fn parse<T: DeserializeOwned>(&self, data: &str) -> Result<T> {
        let url = self.thread.workspace.tenon.url();
        serde_json::from_str(data).map_err(|cause| Error::unexpected(url, 200, cause))
    }
}
