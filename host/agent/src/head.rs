//! What is stored of a thread beside its log. These types are a stored format.

use serde::{Deserialize, Serialize};
use tenon_store::{Document, Mandate, THREADS};
use tenon_types::agent::workflow::Request;
use tenon_types::agent::{CallStatus, Run, RunStatus, Thread, ThreadLink};
use tenon_types::model::Money;
use tenon_types::{AgentName, Digest, ModelName, Timestamp, WorkspaceId};

/// Its size does not grow with the thread's. Its key is the thread's id.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Head {
    pub(crate) id: String,
    pub(crate) project: String,
    pub(crate) origin: Origin,
    pub(crate) created_at: Timestamp,
    pub(crate) updated_at: Timestamp,
    pub(crate) title: String,
    /// The title is the start of its first message, until the model has given one.
    pub(crate) wants_title: bool,
    /// How often it has been stored. A writer with an older number is refused.
    pub(crate) fence: u64,
    pub(crate) last_event: u64,
    pub(crate) last_message: u64,
    /// Of its log.
    pub(crate) bytes: u64,
    /// The model gets the messages after this one, and a summary of the rest.
    pub(crate) summarised: u64,
    /// A reply, and the tokens of the whole context up to and with it, as the vendor counted them.
    pub(crate) measured: Option<(u64, u64)>,
    /// Something in it is too long to be shown at once.
    pub(crate) has_long_text: bool,
    pub(crate) run: Option<Run>,
    /// Present until that run has ended.
    pub(crate) work: Option<Work>,
    pub(crate) queue: Vec<Queued>,
    /// Each with the hash of its code.
    pub(crate) links: Vec<(ThreadLink, Digest)>,
    /// Of the job that wakes it.
    pub(crate) wakes_at: Option<Timestamp>,
    /// It exists only for a client who is waiting, and so does not outlast the process.
    pub(crate) is_fleeting: bool,
    /// It is out of reach, and a job is deleting what it held.
    pub(crate) is_deleted: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub(crate) agent: AgentName,
    pub(crate) owner: String,
    /// For the builder.
    pub(crate) model: Option<ModelName>,
    /// A client's system messages, which follow the agent's instructions.
    pub(crate) instructions: Option<String>,
    pub(crate) parent: Option<Parent>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Parent {
    pub(crate) thread: String,
    pub(crate) agent_id: String,
    pub(crate) agent_version: u32,
    pub(crate) workflow: Option<Digest>,
    pub(crate) allowance: Allowance,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Allowance {
    pub(crate) steps: u32,
    pub(crate) cost: Option<Money>,
}

/// On whose behalf a run works.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Sender {
    pub(crate) mandate: Mandate,
    pub(crate) owner: String,
    /// How many runs lie above it.
    pub(crate) depth: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Queued {
    /// The `queued` event that holds the message.
    pub(crate) event: u64,
    pub(crate) sender: Sender,
    pub(crate) steers: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Work {
    pub(crate) sender: Sender,
    pub(crate) agent_id: String,
    pub(crate) allowance: Allowance,
    /// The workflow's, in base64.
    pub(crate) state: String,
    pub(crate) awaiting: Awaiting,
    /// The calls of the last reply that have no result yet.
    pub(crate) open: Vec<OpenCall>,
    /// What the workspace's services have told this run, once they have been asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) briefing: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Awaiting {
    Model(Request),
    /// Those that the last step acted on, each with its outcome once it has one.
    Calls(Vec<(String, Option<CallStatus>)>),
    Timer(Timestamp),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct OpenCall {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) stage: Stage,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    /// The workflow has not said what to do with it.
    Undecided,
    /// It may have begun. `approved` is the version of the plugin that a person has allowed.
    Running {
        is_idempotent: bool,
        approved: Option<Digest>,
    },
    /// It has not begun, since the host was stopping.
    Parked {
        is_idempotent: bool,
        approved: Option<Digest>,
    },
    Approval {
        id: String,
        digest: Digest,
        expires_at: Timestamp,
    },
    Question,
    Delegated {
        thread: String,
        task: String,
        allowance: Allowance,
    },
}

/// Marks a thread for the next start. It is among the host's own documents.
#[derive(Serialize, Deserialize)]
pub(crate) struct InFlight {
    pub(crate) workspace: WorkspaceId,
    pub(crate) thread: String,
}

impl Document for Head {
    const KIND: &'static str = THREADS;
}

impl Document for InFlight {
    const KIND: &'static str = "in-flight";
}

impl Head {
    pub(crate) fn new(id: String, project: String, origin: Origin, title: Option<String>) -> Self {
        Self {
            id,
            project,
            origin,
            created_at: Timestamp::now(),
            updated_at: Timestamp::now(),
            wants_title: title.is_none(),
            title: title.unwrap_or_default(),
            fence: 0,
            last_event: 0,
            last_message: 0,
            bytes: 0,
            summarised: 0,
            measured: None,
            has_long_text: false,
            run: None,
            work: None,
            queue: Vec::new(),
            links: Vec::new(),
            wakes_at: None,
            is_fleeting: false,
            is_deleted: false,
        }
    }

    pub(crate) fn open_calls(&self) -> &[OpenCall] {
        self.work.as_ref().map_or(&[], |work| &work.open)
    }

    /// Whether a restart would have to do something for it.
    pub(crate) fn is_in_flight(&self) -> bool {
        let is_busy = |it: &OpenCall| {
            matches!(
                it.stage,
                Stage::Running { .. } | Stage::Parked { .. } | Stage::Delegated { .. }
            )
        };
        self.work.as_ref().is_some_and(|work| matches!(work.awaiting, Awaiting::Model(_)))
            || self.open_calls().iter().any(is_busy)
    }

    /// When its timer ends, or its first approval expires.
    pub(crate) fn deadline(&self) -> Option<Timestamp> {
        if let Awaiting::Timer(end) = self.work.as_ref()?.awaiting {
            return Some(end);
        }
        let expiry = |call: &OpenCall| match call.stage {
            Stage::Approval { expires_at, .. } => Some(expires_at),
            _ => None,
        };
        self.open_calls().iter().filter_map(expiry).min()
    }

    pub(crate) fn is_waiting_for(&self, child: &str) -> bool {
        let is_its =
            |it: &OpenCall| matches!(&it.stage, Stage::Delegated { thread, .. } if thread == child);
        self.open_calls().iter().any(is_its)
    }

    pub(crate) fn is_on_run(&self, id: u64) -> bool {
        self.run.as_ref().is_some_and(|run| run.id == id && !run.status.has_ended())
    }

    pub(crate) fn status(&self) -> Option<RunStatus> {
        self.run.as_ref().map(|run| run.status)
    }

    pub(crate) fn view(&self) -> Thread {
        Thread {
            id: self.id.clone(),
            agent: self.origin.agent.clone(),
            project: self.project.clone(),
            title: self.title.clone(),
            created_by: self.origin.owner.clone(),
            created_at: self.created_at,
            updated_at: self.updated_at,
            parent: self.origin.parent.as_ref().map(|parent| parent.thread.clone()),
            last_event: self.last_event,
            run: self.run.clone(),
            queued: self.queue.len(),
        }
    }
}
