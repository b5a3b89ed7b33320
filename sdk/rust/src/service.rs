use reqwest::Method;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sse_stream::Sse;
use tenon_types::service::ServiceEvent;

use crate::events::{self, Feed};
use crate::{Request, Result, Stream, Tenon, Workspace};

/// A plugin with methods and events, by the name that a workspace enables it as.
#[derive(Clone)]
pub struct Service {
    workspace: Workspace,
    name: String,
}

struct Subscription {
    service: Service,
    topic: Option<String>,
}

impl Service {
    pub(crate) fn new(workspace: Workspace, name: &str) -> Self {
        Self { workspace, name: name.into() }
    }

    /// Gives the method's result.
    pub async fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        arguments: &impl Serialize,
    ) -> Result<T> {
        let request =
            self.workspace.request(Method::POST, &["services", &self.name, "methods", method]);
        request.json(arguments).read_field("result").await
    }

    /// Those after the event `after`, or with `None` the new ones. `topic` is a glob pattern. The
    /// stream goes on where it was if its connection breaks.
    pub fn events(&self, after: Option<u64>, topic: Option<&str>) -> Stream<ServiceEvent> {
        events::follow(Subscription { service: self.clone(), topic: topic.map(Into::into) }, after)
    }
}

impl Feed for Subscription {
    type Item = ServiceEvent;

    fn tenon(&self) -> &Tenon {
        &self.service.workspace.tenon
    }

    fn request(&self) -> Request {
        let Service { workspace, name } = &self.service;
        workspace
            .request(Method::GET, &["services", name, "events"])
            .query(&[("topic", &self.topic)])
    }

    fn read(frame: &Sse) -> Option<serde_json::Result<ServiceEvent>> {
        frame.data.as_deref().filter(|data| !data.is_empty()).map(serde_json::from_str)
    }
}
