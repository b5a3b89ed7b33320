use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::{AgentName, Timestamp, TriggerName};

/// In a tool's arguments, stands for the text that came with a webhook or an event.
pub const PAYLOAD: &str = "${payload}";

/// One of `cron`, `at`, `webhook` and `event` says when, and one of `agent`, `tool` and `url`
/// says what. This is also its stored form.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Trigger {
    /// Five fields, or six that begin with the seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cron: Option<String>,
    /// One moment, with an offset or else in `zone`: `2027-01-31T09:30`.
    #[serde(default, deserialize_with = "moment", skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    /// As in `Europe/Oslo`. Absent, UTC.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
    /// Passes over a slot that is over a minute late. Otherwise all that were missed fire as one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub skip_missed: bool,
    /// Fires at a signed request to its URL.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub webhook: bool,
    /// A glob pattern: `run.completed`, `run.failed`, `run.cancelled`, `run.interrupted`,
    /// `run.waiting`, or an action of the audit log. It needs an admin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<String>,

    /// Starts a thread of this agent with `message`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<AgentName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// Absent, its creator's personal one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// Calls this tool with `arguments`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    #[schema(value_type = Object)]
    pub arguments: Map<String, Value>,
    /// Sends a signed request here. It needs an admin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,

    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TriggerSummary {
    pub name: TriggerName,
    pub definition: Trigger,
    /// It runs with their rights.
    pub created_by: String,
    /// Its next slot.
    pub next: Option<Timestamp>,
    /// Where a webhook is to be sent.
    pub hook_url: Option<String>,
    /// Signs its requests, in or out. Shown only when it is made, or replaced.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

/// This is also its stored form.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Firing {
    pub id: String,
    /// Its slot, or when it was asked for.
    pub due_at: Timestamp,
    /// `schedule`, `webhook`, `manual`, or an event's name.
    pub cause: String,
    pub status: FiringStatus,
    /// The start of the tool's result, or what went wrong.
    pub detail: Option<String>,
    /// The one that it started.
    pub thread: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FiringStatus {
    /// It waits for its turn, or for another try.
    Pending,
    Running,
    /// The tool has succeeded, the thread has begun, or the request was taken.
    Done,
    Failed,
    Skipped,
    /// The host stopped during the tool's call.
    Unknown,
}

/// In TOML, people write it with or without quotes.
fn moment<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a moment, such as 2027-01-31T09:30")]
    enum Written {
        Quoted(String),
        Bare(toml::value::Datetime),
    }
    Ok(Option::deserialize(from)?.map(|written| match written {
        Written::Quoted(text) => text,
        Written::Bare(moment) => moment.to_string(),
    }))
}
