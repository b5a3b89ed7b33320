use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Event, ThreadMessage};
use crate::model::Money;
use crate::{AgentName, Digest, ModelName, Timestamp};

/// Stands for the caller's own project, which everyone has and nobody can share.
pub const PERSONAL: &str = "personal";
/// In a project's `shared_with`.
pub const EVERYONE: &str = "*";

/// A folder of files, with its threads. This is also its stored form.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Project {
    pub id: String,
    pub name: String,
    pub owner: String,
    /// People as `tenon whoami` names them, or `*` for all who have a role in the workspace.
    pub shared_with: Vec<String>,
    /// Absent for a personal one.
    pub created_at: Option<Timestamp>,
}

/// What is absent stays as it is. A new project needs a name.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectChange {
    pub name: Option<String>,
    pub shared_with: Option<Vec<String>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewThread {
    pub agent: AgentName,
    /// Its id, or its name. Absent, the caller's personal one.
    pub project: Option<String>,
    /// Absent, one is generated.
    pub title: Option<String>,
    /// Only for the built-in agent, which otherwise takes the workspace's first.
    pub model: Option<ModelName>,
    /// Starts a run at once.
    pub message: Option<NewMessage>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Thread {
    pub id: String,
    pub agent: AgentName,
    pub project: String,
    pub title: String,
    pub created_by: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// The thread whose sub-agent works here.
    #[schema(required)]
    pub parent: Option<String>,
    /// The id of its last event.
    pub last_event: u64,
    /// The one that is under way, or else the last.
    #[schema(required)]
    pub run: Option<Run>,
    /// Messages that wait for that run.
    pub queued: usize,
}

/// This is also its stored form.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Run {
    /// That of its `run_started` event.
    pub id: u64,
    pub status: RunStatus,
    /// Whose rights it has.
    pub by: String,
    pub agent_version: u32,
    /// Absent where it could not begin.
    #[schema(required)]
    pub workflow: Option<Digest>,
    pub steps: u32,
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cost: Money,
    #[schema(required)]
    pub error: Option<RunError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    Running,
    /// For an approval, an answer or a timer.
    Waiting,
    Completed,
    Failed,
    Cancelled,
    /// By a message, which began the next run.
    Interrupted,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RunError {
    /// `step_limit`, `cost_limit`, `workflow_failed`, or that of the model's error.
    pub code: String,
    pub message: String,
    /// Whether a retry could succeed with nothing changed.
    pub retryable: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NewMessage {
    pub text: String,
    pub attachments: Vec<Attachment>,
    /// What to do if a run is under way. Absent, it answers that run's question, or else queues.
    pub mode: Option<SendMode>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Attachment {
    pub name: String,
    /// Absent, it follows from the name.
    pub mime_type: Option<String>,
    /// Base64.
    pub data: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SendMode {
    /// It begins a run of its own, once this one has ended.
    Queue,
    /// The model reads it at the run's next step.
    Steer,
    /// It ends the run, and begins another.
    Interrupt,
}

/// What became of a message. This is also its stored form.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Receipt {
    /// That of the `message` or `queued` event which holds it.
    pub id: u64,
    /// Follow the events after this one to see all that it caused.
    pub after: u64,
    pub outcome: Delivery,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    Started,
    Queued,
    Steering,
    Answered,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Threads {
    pub threads: Vec<Thread>,
    /// Give it as `before` for the next page.
    #[schema(required)]
    pub next: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Messages {
    /// Oldest first.
    pub messages: Vec<ThreadMessage>,
    /// Give it as `before` for the page of older ones.
    #[schema(required)]
    pub next: Option<u64>,
}

/// All that a thread holds, but for the bytes of its files.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Transcript {
    pub thread: Thread,
    pub events: Vec<Event>,
}

/// Shows the thread as it was then to whoever has the link. This is also its stored form.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ThreadLink {
    pub id: String,
    pub created_at: Timestamp,
    pub created_by: String,
    /// Shown only when it is made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

impl<T: Into<String>> From<T> for NewMessage {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl RunStatus {
    pub fn has_ended(self) -> bool {
        !matches!(self, Self::Running | Self::Waiting)
    }
}
