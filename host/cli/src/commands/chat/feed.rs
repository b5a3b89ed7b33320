//! The events of a thread and of its sub-agents, each marked with where and when it belongs.

use std::rc::Rc;
use std::time::Duration;

use futures::stream::{self, LocalBoxStream, StreamExt};
use serde_json::{Value, json};
pub(super) use tenon_client::Update as News;
use tenon_types::agent::Happening;
use tenon_types::{Code, Result};

use super::link::Link;
use crate::client::explain;

/// To find a sub-agent's thread.
const MOST_TRIES: u32 = 240;
const PAUSE: Duration = Duration::from_millis(250);

pub(super) type Feed<'a> = LocalBoxStream<'a, Result<Item>>;

pub(super) struct Item {
    pub(super) thread: Rc<str>,
    pub(super) news: News,
    /// More had happened already when the feed began.
    pub(super) is_past: bool,
    /// As the host sent it, with `type` and `in_thread` added.
    pub(super) json: Value,
}

/// It never ends. `present` is the thread's last event, as far as is known.
pub(super) fn of_thread(
    link: &Link,
    thread: Rc<str>,
    mut after: u64,
    present: u64,
) -> Feed<'static> {
    let events = link.events(&thread, after);
    let item = move |news: tenon_client::Result<News>| {
        let news = news.map_err(explain)?;
        let mut json = match &news {
            News::Event(event) => {
                after = event.id;
                json!(event)
            }
            News::Delta(delta) => json!(delta),
            News::Reset => json!({ "type": "reset" }),
        };
        if json["type"].is_null() {
            json["type"] = "delta".into();
        }
        // A `sub_agent` event has a `thread` of its own.
        json["in_thread"] = json!(&*thread);
        Ok(Item { thread: thread.clone(), news, is_past: after < present, json })
    };
    events.map(item).boxed_local()
}

/// It ends with the sub-agent's run.
pub(super) fn of_sub_agent<'a>(link: &'a Link, thread: String) -> Feed<'a> {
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
async fn once_made<'a>(link: &'a Link, thread: String) -> Feed<'a> {
    for _ in 0..MOST_TRIES {
        match link.thread(&thread).await {
            Ok(made) => return of_thread(link, thread.into(), 0, made.last_event),
            Err(error) if error.code == Code::NotFound => tokio::time::sleep(PAUSE).await,
            Err(error) => return stream::iter([Err(error)]).boxed_local(),
        }
    }
    stream::empty().boxed_local()
}
