//! A chat's requests. A run outlives a restart of the host, so these wait for it to come back.

use serde::de::DeserializeOwned;
use tenon_client::Stream;
use tenon_types::agent::{NewMessage, NewThread, Receipt, Thread};
use tenon_types::{Result, WorkspaceName};

use crate::client::Client;
use crate::options::Options;

pub(super) struct Link {
    client: Client,
    pub(super) workspace: WorkspaceName,
    pub(super) json: bool,
}

impl Link {
    pub(super) fn new(options: &Options) -> Result<Self> {
        let client = Client::patient(options)?;
        Ok(Self { workspace: client.workspace.clone(), json: client.json, client })
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, path: &[&str], key: &str) -> Result<T> {
        self.client.part(&self.client.get(path).await?, key)
    }

    pub(super) async fn post(&self, path: &[&str]) -> Result<()> {
        self.client.post(path).await.map(drop)
    }

    pub(super) async fn thread(&self, id: &str) -> Result<Thread> {
        self.client.wait(self.client.here().thread(id).get()).await
    }

    /// Gives its id.
    pub(super) async fn create(&self, thread: &NewThread) -> Result<String> {
        Ok(self.client.wait(self.client.here().start_thread(thread)).await?.id().into())
    }

    pub(super) async fn send(&self, thread: &str, message: &NewMessage) -> Result<Receipt> {
        self.client.wait(self.client.here().thread(thread).send(message)).await
    }

    pub(super) fn events(&self, thread: &str, after: u64) -> Stream<tenon_client::Update> {
        self.client.here().thread(thread).events(after)
    }

    pub(super) fn chat_command(&self, thread: &str) -> String {
        format!("tenon chat --thread {thread}{}", self.workspace.flag())
    }
}
