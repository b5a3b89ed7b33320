//! A thread's events as one stream, however often its connection breaks.

use std::rc::Rc;

use futures::stream::{self, LocalBoxStream, StreamExt};
use reqwest::Method;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sse_stream::{Sse, SseStream};
use tenon_types::agent::{Delta, Event, Happening};
use tenon_types::{Code, Error, Result};

use super::link::{Link, PAUSE};

/// In a row, to find a thread or to get anything from its stream.
const MOST_TRIES: u32 = 240;

pub(super) type Feed<'a> = LocalBoxStream<'a, Result<Item>>;
type Frames = LocalBoxStream<'static, Result<Sse, sse_stream::Error>>;

pub(super) struct Item {
    pub(super) thread: Rc<str>,
    pub(super) news: News,
    /// More had happened already when the feed began.
    pub(super) is_past: bool,
    /// As the host sent it, with `type` and `in_thread` added.
    pub(super) json: Value,
}

pub(super) enum News {
    Event(Box<Event>),
    Delta(Delta),
    /// The deltas since the last message are void.
    Reset,
}

struct Reader<'a> {
    link: &'a Link<'a>,
    thread: Rc<str>,
    after: u64,
    present: u64,
    frames: Option<Frames>,
}

/// It never ends. `present` is the thread's last event, as far as is known.
pub(super) fn of_thread<'a>(
    link: &'a Link<'a>,
    thread: Rc<str>,
    after: u64,
    present: u64,
) -> Feed<'a> {
    let reader = Reader { link, thread, after, present, frames: None };
    stream::unfold(reader, async |mut reader| Some((reader.next().await, reader))).boxed_local()
}

/// It ends with the sub-agent's run.
pub(super) fn of_sub_agent<'a>(link: &'a Link<'a>, thread: String) -> Feed<'a> {
    let next = async |feed: Option<Feed<'a>>| {
        let mut feed = feed?;
        let item = feed.next().await?;
        let is_last = matches!(&item, Ok(Item { news: News::Event(event), .. })
            if matches!(event.what, Happening::RunEnded { .. }));
        Some((item, (!is_last).then_some(feed)))
    };
    stream::unfold(Some(stream::once(once_made(link, thread)).flatten().boxed_local()), next)
        .boxed_local()
}

/// A sub-agent's thread is named before it is made, and a cancellation may come in between.
async fn once_made<'a>(link: &'a Link<'a>, thread: String) -> Feed<'a> {
    for _ in 0..MOST_TRIES {
        match link.thread(&thread).await {
            Ok(made) => return of_thread(link, thread.into(), 0, made.last_event),
            Err(error) if error.code == Code::NotFound => tokio::time::sleep(PAUSE).await,
            Err(error) => return stream::iter([Err(error)]).boxed_local(),
        }
    }
    stream::empty().boxed_local()
}

impl Reader<'_> {
    async fn next(&mut self) -> Result<Item> {
        let mut breaks = 0;
        while breaks < MOST_TRIES {
            let mut frames = match self.frames.take() {
                Some(frames) => frames,
                None => self.connect().await?,
            };
            if let Some(Ok(frame)) = frames.next().await {
                match self.read(frame) {
                    Ok(item) => {
                        self.frames = Some(frames);
                        let Some(item) = item else { continue };
                        return Ok(item);
                    }
                    Err(error) if error.code != Code::Unavailable => return Err(error),
                    Err(_) => {}
                }
            }
            breaks += 1;
            tokio::time::sleep(PAUSE).await;
        }
        Err(Error::new(Code::Unavailable, "the host keeps breaking off the thread's events"))
    }

    async fn connect(&self) -> Result<Frames> {
        let response = self.link.patiently(async |client| {
            let request = client.in_workspace(Method::GET, &["threads", &self.thread, "events"]);
            client.send(request.header("last-event-id", self.after)).await
        });
        Ok(SseStream::from_bytes_stream(response.await?.bytes_stream()).boxed_local())
    }

    fn read(&mut self, Sse { event, data, id, .. }: Sse) -> Result<Option<Item>> {
        let mut fields: serde_json::Map<_, _> =
            data.and_then(|data| serde_json::from_str(&data).ok()).unwrap_or_default();
        fields.entry("type").or_insert_with(|| json!(event));
        let mut json = Value::Object(fields);
        let news = match event.as_deref() {
            _ if id.is_some() => {
                let event: Box<Event> = parse(&json)?;
                self.after = event.id;
                News::Event(event)
            }
            Some("delta") => News::Delta(parse(&json)?),
            Some("reset") => News::Reset,
            Some("error") => return Err(parse(&json["error"])?),
            _ => return Ok(None),
        };
        // A `sub_agent` event has a `thread` of its own.
        json["in_thread"] = json!(&*self.thread);
        let is_past = self.after < self.present;
        Ok(Some(Item { thread: self.thread.clone(), news, is_past, json }))
    }
}

fn parse<T: DeserializeOwned>(json: &Value) -> Result<T> {
    T::deserialize(json).map_err(|cause| Error::internal("read an event of the thread", cause))
}
