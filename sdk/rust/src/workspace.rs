use std::sync::Arc;

use reqwest::Method;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenon_types::agent::{self, AgentSummary, NewThread, Project, Threads};
use tenon_types::view::{
    Approval, CallRecord, ExpiringToken, Filter, NewEndUserToken, Page, ServiceSummary,
};
use tenon_types::{Part, ToolSpec};

use crate::{Agent, Files, Pages, Request, Result, Service, Tenon, Thread};

#[derive(Clone)]
pub struct Workspace {
    pub(crate) tenon: Tenon,
    pub(crate) name: Arc<str>,
}

/// What a tool gave.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Called {
    pub result: Value,
    /// Text, images and files beside the result.
    #[serde(default)]
    pub content: Vec<Part>,
}

impl Workspace {
    pub(crate) fn new(tenon: Tenon, name: &str) -> Self {
        Self { tenon, name: name.into() }
    }

    /// For any route of the workspace, as [`Tenon::request`].
    pub fn request(&self, method: Method, path: &[&str]) -> Request {
        self.tenon.request(method, &[&["workspaces", &self.name], path].concat())
    }

    pub async fn tools(&self) -> Result<Vec<ToolSpec>> {
        self.request(Method::GET, &["tools"]).read_field("tools").await
    }

    /// Dropping the future cancels the call. One whose connection breaks is not repeated.
    pub async fn call(&self, tool: &str, arguments: &impl Serialize) -> Result<Called> {
        self.request(Method::POST, &["tools", tool]).json(arguments).read().await
    }

    pub fn service(&self, name: &str) -> Service {
        Service::new(self.clone(), name)
    }

    pub async fn services(&self) -> Result<Vec<ServiceSummary>> {
        self.request(Method::GET, &["services"]).read_field("services").await
    }

    pub fn files(&self) -> Files {
        Files::new(self.clone(), None)
    }

    /// `project` is its id or its name.
    pub fn project_files(&self, project: &str) -> Files {
        Files::new(self.clone(), Some(project))
    }

    pub async fn projects(&self) -> Result<Vec<Project>> {
        self.request(Method::GET, &["projects"]).read_field("projects").await
    }

    pub fn agent(&self, name: &str) -> Agent {
        Agent::new(self.clone(), name)
    }

    pub async fn agents(&self) -> Result<Vec<AgentSummary>> {
        self.request(Method::GET, &["agents"]).read_field("agents").await
    }

    pub fn thread(&self, id: &str) -> Thread {
        Thread::new(self.clone(), id)
    }

    /// [`Agent::start`] is this with nothing but the agent.
    pub async fn start_thread(&self, new: &NewThread) -> Result<Thread> {
        let request = self.request(Method::POST, &["threads"]).keyed().json(new);
        Ok(self.thread(&request.read_field::<String>("id").await?))
    }

    /// A project's, or with `None` those that you have created.
    pub fn threads(&self, project: Option<&str>) -> Pages<agent::Thread> {
        let (workspace, project) = (self.clone(), project.map(String::from));
        let request =
            move || workspace.request(Method::GET, &["threads"]).query(&[("project", &project)]);
        Pages::new(request, |page: Threads| (page.threads, page.next))
    }

    /// The filter's `before`, `after` and `limit` are left out.
    pub fn calls(&self, filter: Filter) -> Pages<CallRecord> {
        let (workspace, filter) =
            (self.clone(), Filter { before: None, after: None, limit: None, ..filter });
        let request = move || workspace.request(Method::GET, &["calls"]).query(&filter);
        Pages::new(request, |page: Page<CallRecord>| {
            (page.entries.into_iter().rev().collect(), page.older.map(|id| id.to_string()))
        })
    }

    pub async fn approvals(&self) -> Result<Vec<Approval>> {
        self.request(Method::GET, &["approvals"]).read_field("approvals").await
    }

    pub async fn approve(&self, id: &str) -> Result<Approval> {
        self.request(Method::POST, &["approvals", id, "approve"]).read().await
    }

    pub async fn deny(&self, id: &str) -> Result<Approval> {
        self.request(Method::POST, &["approvals", id, "deny"]).read().await
    }

    /// For one of your application's own users.
    pub async fn mint_token(&self, wanted: &NewEndUserToken) -> Result<ExpiringToken> {
        self.request(Method::POST, &["end-user-tokens"]).json(wanted).read().await
    }
}
