//! A thread's log. These types are also its stored form.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::{Run, SendMode};
use crate::view::Approval;
use crate::{Digest, Timestamp};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = ThreadEvent)]
pub struct Event {
    /// 1, 2, 3… within its thread.
    pub id: u64,
    pub at: Timestamp,
    #[serde(flatten)]
    pub what: Happening,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Happening {
    /// It joins the conversation. One from the assistant replaces the deltas before it.
    Message {
        message: ThreadMessage,
    },
    /// It joins the conversation later, as a `message` whose `queued_as` is this event's id.
    Queued {
        message: ThreadMessage,
        mode: SendMode,
    },
    RunStarted {
        run: Run,
    },
    /// Nothing more happens until a person acts, or a timer ends.
    RunWaiting {
        run: Run,
    },
    RunEnded {
        run: Run,
    },
    ToolStarted {
        call_id: String,
        name: String,
    },
    ApprovalRequested {
        call_id: String,
        approval: Approval,
    },
    ApprovalDecided {
        call_id: String,
        approval_id: String,
        approved: bool,
        /// Absent where nobody decided in time.
        by: Option<String>,
    },
    /// The next message of the run's person answers it.
    Question {
        call_id: String,
        text: String,
        choices: Vec<String>,
    },
    SubAgent {
        call_id: String,
        thread: String,
        task: String,
    },
    /// From the workflow, as `plan`, or from the builder, as `proposal`.
    Note {
        kind: String,
        data: Value,
    },
    /// The model now gets this in place of the messages up to `through`, which stay stored.
    Summary {
        through: u64,
        text: String,
    },
    /// That message was spoken aloud, and cut off. It now has only this text.
    Heard {
        message: u64,
        text: String,
    },
    Title {
        title: String,
    },
    /// The model's step begins again, so the deltas since the last message are void.
    Reset,
    /// One that a later release added.
    #[serde(other)]
    Other,
}

/// A piece of a reply that is still arriving. It is not stored, and has no id.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Delta {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ThreadMessage {
    /// That of its event.
    pub id: u64,
    pub at: Timestamp,
    pub role: Author,
    /// The person, or the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    pub parts: Vec<Piece>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub queued_as: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    User,
    Assistant,
    /// One result, and any files that came with it.
    Tool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Piece {
    Text {
        text: String,
    },
    Reasoning {
        text: String,
    },
    Refusal {
        text: String,
    },
    File {
        blob: Digest,
        name: Option<String>,
        mime_type: String,
        size: u64,
    },
    ToolCall {
        id: String,
        name: String,
        /// JSON, as the model wrote it.
        arguments: String,
    },
    ToolResult {
        call_id: String,
        name: String,
        status: CallStatus,
        text: String,
        /// Holds the whole of it, where `text` is only its start.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        blob: Option<Digest>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CallStatus {
    Ok,
    Failed,
    Denied,
    /// It was cut off, and may have had its effect.
    Unknown,
    NotRun,
}

impl Delta {
    pub fn len(&self) -> usize {
        self.text.len() + self.reasoning.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl ThreadMessage {
    /// What a `heard` event leaves of it. Its calls stay, since they have been made.
    pub fn cut_to(&mut self, heard: &str) {
        self.parts.retain(|piece| matches!(piece, Piece::ToolCall { .. }));
        self.parts.splice(..0, (!heard.is_empty()).then(|| Piece::Text { text: heard.into() }));
    }

    /// Without reasoning, calls or results.
    pub fn text(&self) -> String {
        let said = self.parts.iter().filter_map(|piece| match piece {
            Piece::Text { text } | Piece::Refusal { text } => Some(text.as_str()),
            _ => None,
        });
        said.collect()
    }
}
