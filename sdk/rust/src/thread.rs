use std::sync::Arc;

use bytes::Bytes;
use futures::future::TryFutureExt;
use futures::stream::StreamExt;
use reqwest::Method;
use serde_json::json;
use tenon_types::Digest;
use tenon_types::agent::{self, Messages, NewMessage, Receipt, ThreadMessage};

use crate::{Pages, Request, Result, Stream, Update, Workspace, events, turn};

/// One conversation with an agent.
#[derive(Clone)]
pub struct Thread {
    pub(crate) workspace: Workspace,
    id: Arc<str>,
}

impl Thread {
    pub(crate) fn new(workspace: Workspace, id: &str) -> Self {
        Self { workspace, id: id.into() }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// For any route of the thread.
    pub fn request(&self, method: Method, path: &[&str]) -> Request {
        self.workspace.request(method, &[&["threads", &self.id], path].concat())
    }

    pub async fn get(&self) -> Result<agent::Thread> {
        self.request(Method::GET, &[]).read().await
    }

    /// Sends `message` once the stream is polled, and gives what happens from when it joins the
    /// conversation until its run ends.
    ///
    /// The deltas add up to each reply, also across a broken connection. Only where the model has had
    /// to begin again, and said something else, is there an [`Update::Reset`].
    pub fn chat(&self, message: impl Into<NewMessage>) -> Stream<Update> {
        let (thread, message) = (self.clone(), message.into());
        let begin = async move {
            let Receipt { id, after, .. } = thread.send(&message).await?;
            Ok(turn::of(id, thread.events(after)))
        };
        begin.try_flatten_stream().boxed()
    }

    /// Returns once the message is on disk. However often it has to be repeated, it is sent once.
    pub async fn send(&self, message: &NewMessage) -> Result<Receipt> {
        self.request(Method::POST, &["messages"]).keyed().json(message).read().await
    }

    /// All that follows the event `after`, for ever. It reconnects, and resumes where it was.
    pub fn events(&self, after: u64) -> Stream<Update> {
        events::follow(self.clone(), Some(after))
    }

    pub fn messages(&self) -> Pages<ThreadMessage> {
        let thread = self.clone();
        Pages::new(
            move || thread.request(Method::GET, &["messages"]),
            |page: Messages| {
                (page.messages.into_iter().rev().collect(), page.next.map(|id| id.to_string()))
            },
        )
    }

    /// An attachment, or the whole of a long result.
    pub async fn blob(&self, blob: Digest) -> Result<Bytes> {
        self.request(Method::GET, &["blobs", &blob.to_string()]).bytes().await
    }

    /// Stops the model, the tools and the sub-agents.
    pub async fn cancel(&self) -> Result<()> {
        self.request(Method::POST, &["cancel"]).send().await.map(drop)
    }

    /// Goes on from a run that has failed.
    pub async fn retry(&self) -> Result<()> {
        self.request(Method::POST, &["retry"]).send().await.map(drop)
    }

    pub async fn rename(&self, title: &str) -> Result<agent::Thread> {
        self.request(Method::PATCH, &[]).json(&json!({ "title": title })).read().await
    }

    pub async fn delete(&self) -> Result<()> {
        self.request(Method::DELETE, &[]).send().await.map(drop)
    }
}
