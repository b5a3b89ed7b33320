use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::Timestamp;

/// The host's events that every service gets.
pub const CONFIGURED: &str = "host:configured";
pub const PERSON_REMOVED: &str = "host:person.removed";
/// Those that a grant has to name, since they hold what people have said.
pub const RUN_STARTING: &str = "host:run.starting";
pub const RUN_FINISHED: &str = "host:run.finished";

/// What a service is told of the call that it is in.
#[derive(Clone, Debug)]
pub struct ServiceCaller {
    pub kind: &'static str,
    pub id: String,
    pub agent: Option<String>,
    pub thread: Option<String>,
    pub plugin: Option<String>,
    /// A JSON object.
    pub extra: Option<String>,
}

/// One that a service has published. This is also its stored form.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ServiceEvent {
    /// Grows by one with each of the service's events.
    pub id: u64,
    pub topic: String,
    pub at: Timestamp,
    pub data: Value,
}

/// An event or a timer on its way to a service. This is also its stored form.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = DeadLetter)]
pub struct Delivery {
    pub id: String,
    pub kind: DeliveryKind,
    pub name: String,
    pub data: Value,
    /// When it happened, or what it was set to.
    pub at: Timestamp,
    /// Those that have failed.
    pub attempts: u32,
    /// Of the last.
    pub error: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryKind {
    Event,
    Timer,
}
