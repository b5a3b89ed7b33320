//! A chat's requests. A run outlives a restart of the host, so these wait for it to come back.

use std::cell::Cell;
use std::time::{Duration, Instant};

use reqwest::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tenon_types::agent::{NewMessage, NewThread, Receipt, Thread};
use tenon_types::{Code, Error, Result, WorkspaceName};

use crate::client::Client;
use crate::options::Options;
use crate::terminal;

const PATIENCE: Duration = Duration::from_secs(60);
/// An outage that ends sooner needs no announcement.
const QUIET_FOR: Duration = Duration::from_secs(2);
pub(super) const PAUSE: Duration = Duration::from_millis(250);

pub(super) struct Link<'a> {
    options: &'a Options,
    pub(super) workspace: WorkspaceName,
    pub(super) json: bool,
    state: Cell<State>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// A host that was never there is not waited for.
    Untried,
    Reached,
    /// And the person has been told.
    Away,
}

impl<'a> Link<'a> {
    pub(super) fn new(options: &'a Options) -> Result<Self> {
        let Client { workspace, json, .. } = Client::new(options)?;
        Ok(Self { options, workspace, json, state: Cell::new(State::Untried) })
    }

    /// `request` has to be safe to repeat.
    pub(super) async fn patiently<T>(
        &self,
        request: impl AsyncFn(&Client) -> Result<T>,
    ) -> Result<T> {
        let began = Instant::now();
        loop {
            // A host that starts again may listen elsewhere.
            let error = match async { request(&Client::new(self.options)?).await }.await {
                Ok(reply) => {
                    self.state.set(State::Reached);
                    return Ok(reply);
                }
                Err(error) => error,
            };
            if !may_pass(&error) || self.state.get() == State::Untried || began.elapsed() > PATIENCE
            {
                return Err(error);
            }
            if began.elapsed() > QUIET_FOR && self.state.replace(State::Away) != State::Away {
                terminal::status("waiting for the host to come back");
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, path: &[&str], key: &str) -> Result<T> {
        self.patiently(async |client| client.part(&client.get(path).await?, key)).await
    }

    pub(super) async fn post(&self, path: &[&str]) -> Result<()> {
        self.patiently(async |client| client.post(path).await.map(drop)).await
    }

    pub(super) async fn thread(&self, id: &str) -> Result<Thread> {
        self.get(&["threads", id], "").await
    }

    pub(super) async fn create(&self, thread: &NewThread) -> Result<Thread> {
        self.post_once(&["threads"], thread).await
    }

    pub(super) async fn send(&self, thread: &str, message: &NewMessage) -> Result<Receipt> {
        self.post_once(&["threads", thread, "messages"], message).await
    }

    pub(super) fn chat_command(&self, thread: &str) -> String {
        format!("tenon chat --thread {thread}{}", self.workspace.flag())
    }

    async fn post_once<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T> {
        let key = format!("{:032x}", fastrand::u128(..));
        self.patiently(async |client| {
            let request = client.in_workspace(Method::POST, path).header("idempotency-key", &key);
            client.part(&client.ask(request.json(body)).await?, "")
        })
        .await
    }
}

/// A proxy whose host is away answers with a page of its own, which reads as `Internal`.
fn may_pass(error: &Error) -> bool {
    matches!(error.code, Code::Unavailable | Code::Internal)
}
