use reqwest::Method;
use tenon_types::agent::{self, AgentSummary, NewThread};

use crate::{Error, Result, Thread, Workspace};

#[derive(Clone)]
pub struct Agent {
    workspace: Workspace,
    name: String,
}

impl Agent {
    pub(crate) fn new(workspace: Workspace, name: &str) -> Self {
        Self { workspace, name: name.into() }
    }

    pub async fn get(&self) -> Result<AgentSummary> {
        self.workspace.request(Method::GET, &["agents", &self.name]).read().await
    }

    /// Makes `definition` the active version, and the agent if there is none.
    pub async fn save(&self, definition: &agent::Agent) -> Result<AgentSummary> {
        self.workspace.request(Method::PUT, &["agents", &self.name]).json(definition).read().await
    }

    /// A new thread in your personal project.
    pub async fn start(&self) -> Result<Thread> {
        let agent =
            self.name.parse().map_err(|it: tenon_types::Error| Error::Invalid(it.message))?;
        let new = NewThread { agent, project: None, title: None, model: None, message: None };
        self.workspace.start_thread(&new).await
    }
}
